#include "languages/go/resolve/types.h"

#include <llvm/ADT/STLExtras.h>

namespace assertcat::go {
namespace {

using Form = Declaration::Form;

constexpr int kMaxSteps = 500;

// A type is the code that spells it, and null if it is not known. A pointer has the members of
// what it points to, so the two are not told apart.
class Typer {
 public:
  explicit Typer(Names& names) : names_(names) {}

  Member member_selected_by(Code selector) {
    const std::string_view name = selector->field("field").text();
    std::vector<Code> level = {type_of(selector.field("operand"))};
    // A member hides those of the types that are embedded more deeply.
    while (!level.empty()) {
      std::vector<Code> embedded;
      std::optional<Member> opaque;
      for (const Code type : level) {
        const std::optional<Member> member = own_member(type, name, embedded);
        if (!member) continue;
        if (member->signature) return *member;
        if (!opaque || member->form == Member::Form::kUnknown) opaque = member;
      }
      if (opaque) return embedded.empty() ? *opaque : Member();
      level = std::move(embedded);
    }
    return {};
  }

 private:
  bool is_spent() { return ++steps_ > kMaxSteps; }

  // Without pointers, parentheses and type arguments.
  static Code bare(Code type) {
    while (llvm::is_contained({"pointer_type", "parenthesized_type", "generic_type"}, type->kind()))
      type = type.inner();
    return type;
  }

  const Declaration* type_named(Code name) {
    const Declaration* declared = name ? names_.declaration_of(name) : nullptr;
    return declared != nullptr && declared->form == Form::kType ? declared : nullptr;
  }

  Code underlying(Code type) {
    while (const Declaration* named = type_named(type = bare(type))) {
      if (is_spent()) return {};
      type = named->type;
    }
    return type;
  }

  // A foreign interface may hold a value of ours. A pointer is never to an interface.
  static bool is_foreign(Code type) {
    const Import* import = Names::import_in(bare(type));
    if (import == nullptr || import->package != nullptr) return false;
    return type->is("pointer_type") || type->parent().is("composite_literal");
  }

  // Nothing if the type surely lacks the member; a member without a signature if it cannot be seen.
  std::optional<Member> own_member(Code type, std::string_view name, std::vector<Code>& embedded) {
    const Declaration* named = type_named(bare(type));
    while (named != nullptr && named->owner->is("type_alias") && !is_spent()) {
      type = named->type;
      named = type_named(bare(type));
    }
    if (!type || is_spent()) return Member();
    if (is_foreign(type)) return Member{Member::Form::kForeign};
    if (const Declaration* method = named != nullptr ? names_.method_of(*named, name) : nullptr) {
      return Member{Member::Form::kMethod, method, method->owner};
    }
    const Code body = underlying(type);
    if (body->is("interface_type")) {
      for (const Node part : body->children()) {
        if (part.is("type_elem")) embedded.push_back(body.at(part).inner());
        if (part.field("name").text() == name) {
          return Member{Member::Form::kOfInterface, nullptr, body.at(part)};
        }
      }
      return std::nullopt;
    }
    if (!body->is("struct_type")) return Member();
    for (const Node field : body.inner()->children()) {
      const Code field_type = body.at(field.field("type"));
      std::vector<Node> field_names = field.fields("name");
      if (field_names.empty()) {
        embedded.push_back(field_type);
        const Code own_name = bare(field_type);
        field_names = {own_name->is("qualified_type") ? own_name->field("name") : own_name.node};
      }
      if (std::ranges::count(field_names, name, &Node::text) > 0) {
        return Member{Member::Form::kField, nullptr, field_type};
      }
    }
    return std::nullopt;
  }

  Code element_of(Code container) {
    const Code type = underlying(container);
    return type->field("element") ? type.field("element") : type.field("value");
  }

  Code result_of(Code call, size_t index) {
    Code callee = call.field("function");
    if (callee->is("index_expression")) callee = callee.field("operand");
    const Declaration* declared = names_.declaration_of(callee);
    if (declared == nullptr && (callee->text() == "new" || callee->text() == "make")) {
      return call.field("arguments").inner();
    }
    if (declared != nullptr && declared->form == Form::kType) return callee;
    const Code result = underlying(type_of(callee)).field("result");
    if (!result->is("parameter_list")) return result;
    for (const Node group : result->children()) {
      const size_t count = std::max<size_t>(1, group.fields("name").size());
      if (index < count) return result.at(group.field("type"));
      index -= count;
    }
    return {};
  }

  Code type_of(const Declaration& declared) {
    if (declared.form == Form::kFunction) return declared.owner;
    if (declared.form == Form::kType) return {};
    if (declared.type) return declared.type;
    if (declared.value) return type_of(declared.value);
    const Code source = declared.first_value;
    if (declared.owner->is("range_clause")) {
      return declared.index == 1 ? element_of(type_of(source)) : Code();
    }
    if (source->is("call_expression")) return result_of(source, declared.index);
    return declared.index == 0 ? type_of(source) : Code();
  }

  Code type_of(Code value) {
    if (!value || is_spent()) return {};
    if (const Declaration* declared = names_.declaration_of(value)) return type_of(*declared);
    const std::string_view kind = value->kind();
    if (kind == "parenthesized_expression") return type_of(value.inner());
    if (kind == "func_literal") return value;
    if (kind == "call_expression") return result_of(value, 0);
    if (kind == "selector_expression") return member_selected_by(value).signature;
    if (kind == "index_expression") return element_of(type_of(value.field("operand")));
    if (kind == "unary_expression") {
      const Code operand = type_of(value.field("operand"));
      return value->field("operator").is("<-") ? element_of(operand) : operand;
    }
    // A composite literal, a type assertion or a conversion.
    return value.field("type");
  }

  Names& names_;
  int steps_ = 0;
};

}  // namespace

Member member_selected_by(Code selector, Names& names) {
  return Typer(names).member_selected_by(selector);
}

}  // namespace assertcat::go
