#include "languages/go/sites/calls.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "languages/go/text/literals.h"
#include "support/text.h"

namespace assertcat::go {
namespace {

constexpr int kMaxAliases = 16;

// With its parentheses and type arguments. The grammar reads f[T](x) as a conversion.
Node as_operand(Node reference) {
  Node node = with_parentheses(reference);
  const Node parent = node.parent();
  if ((parent.is("index_expression") && node.field_name() == "operand") ||
      parent.is("generic_type") || parent.is("type_instantiation_expression")) {
    node = with_parentheses(parent);
  }
  return node;
}

std::optional<Use> call_of(Code reference) {
  const Node operand = as_operand(reference.node);
  const Code call = reference.at(operand.parent());
  if (call->is("call_expression") && operand.field_name() == "function") {
    return Use{call, reference, call->field("arguments").children()};
  }
  if (call->is("type_conversion_expression") && operand.field_name() == "type") {
    return Use{call, reference, {call->field("operand")}};
  }
  return std::nullopt;
}

// The variable that is declared with this value, or null.
const Declaration* variable_holding(Code reference) {
  const Node value = as_operand(reference.node);
  if (!value.parent().is("expression_list")) return nullptr;
  const Node owner = value.parent().parent();
  for (const Node name :
       owner.is("var_spec") ? owner.fields("name") : owner.field("left").children()) {
    const Declaration* declared = reference.item->binding_of(name);
    if (declared != nullptr && declared->value.node == value) return declared;
  }
  return nullptr;
}

// As in `_ = check`.
bool is_discarded(Node reference) {
  const Node owner = as_operand(reference).parent().parent();
  return owner.is("assignment_statement") && owner.field("left").text() == "_" &&
         owner.field("right").children().front() == as_operand(reference);
}

// A method expression passes the receiver too, and f(g()) any number of values.
bool may_fit(const std::vector<Node>& arguments, Node function) {
  if (arguments.size() == 1 && arguments.front().is("call_expression")) return true;
  size_t count = 0;
  for (const Node group : function.field("parameters").children()) {
    if (group.is("variadic_parameter_declaration")) return arguments.size() >= count;
    count += std::max<size_t>(1, group.fields("name").size());
  }
  return arguments.size() == count || arguments.size() == count + 1;
}

bool is_proved(Code reference) {
  const Import* import = Names::import_in(reference);
  if (import != nullptr) return import->is_proved || import->path == kAssertPackage;
  return true;
}

}  // namespace

void Calls::add_uses(Code reference, std::vector<Use>& uses, int depth) {
  if (std::optional<Use> call = call_of(reference)) {
    const Import* import = Names::import_in(reference);
    if (import != nullptr && import->is_ambiguous) {
      call->obstacle = fmt::format("{} {}", quote(reference.node), kIsAmbiguous);
      call->advice = "scan one program at a time, and --exclude the others";
    } else if (import != nullptr && !is_proved(reference)) {
      call->obstacle = fmt::format("no go.mod or go.work says that {} is the wrapper in this tree",
                                   quote(reference.node));
      call->advice = import->package != nullptr && import->package->is_vendored
                         ? "vendor its module again"
                         : "add a `replace` or `use` line for its module";
    }
    call->left_out = left_out_of(reference.file());
    uses.push_back(std::move(*call));
    return;
  }
  const Declaration* variable = variable_holding(reference);
  if ((variable != nullptr && variable->name->text() == "_") || is_discarded(reference.node))
    return;
  if (variable != nullptr && !variable->may_change && depth < kMaxAliases && is_proved(reference)) {
    const std::vector<Code> aliases = names_.references_to(*variable);
    if (std::ranges::none_of(aliases, [](Code alias) { return may_write(alias.node); })) {
      const size_t first = uses.size();
      for (const Code alias : aliases) add_uses(alias, uses, depth + 1);
      for (Use& use : llvm::drop_begin(uses, first)) {
        if (use.left_out == LeftOut::kNo) use.left_out = left_out_of(reference.file());
      }
      return;
    }
  }
  uses.push_back({.code = reference,
                  .obstacle = fmt::format("{} is used as a value, so its calls cannot be found",
                                          quote(reference.node)),
                  .advice = "call it by its name"});
}

// Many types may have a method of one name, so each mention is resolved once for them all.
const Calls::Selectors& Calls::selectors_of(std::string_view name, const Package& home) {
  const bool is_exported = may_be_exported(name);
  const auto [entry, is_new] =
      selectors_.try_emplace({name, is_exported ? nullptr : &home, home.is_vendored});
  Selectors& found = entry->second;
  if (!is_new) return found;
  const auto vendored = home.is_vendored ? Names::Vendored::kWith : Names::Vendored::kWithout;
  for (File* file : is_exported ? names_.files_to_search(name, vendored) : home.files) {
    for (const Code mention : names_.mentions(*file, name)) {
      const Code selector = mention.at(mention->parent());
      if (mention->field_name() != "field" || Names::import_in(selector) != nullptr) continue;
      const Member member = member_selected_by(selector, names_);
      if (member.form == Member::Form::kMethod) {
        found.proved[{member.signature.file().package, receiver_type_of(member.signature.node)}]
            .push_back(selector);
      } else if (member.form != Member::Form::kField && member.form != Member::Form::kForeign) {
        found.unproved.push_back({selector, member.form});
      }
    }
  }
  return found;
}

void Calls::add_uses_of_method(Code method, std::vector<Use>& uses) {
  const std::string_view name = method->field("name").text();
  const std::string_view receiver = receiver_type_of(method.node);
  const Package* home = method.file().package;
  const Selectors& selectors = selectors_of(name, *home);
  if (const auto own = selectors.proved.find({home, receiver}); own != selectors.proved.end()) {
    for (const Code selector : own->second) add_uses(selector, uses, 0);
  }
  for (const auto& [selector, form] : selectors.unproved) {
    const std::optional<Use> call = call_of(selector);
    if (call && !may_fit(call->arguments, method.node)) continue;
    uses.push_back({.code = call ? call->code : selector,
                    .obstacle = fmt::format(
                        "{} may be the wrapper {}.{}, but {}", quote(selector.node), receiver, name,
                        form == Member::Form::kOfInterface ? "goes through an interface"
                                                           : "the receiver's type is not evident"),
                    .advice = "call it on a variable of that type"});
  }
}

std::vector<Use> Calls::uses_through(Code reference) {
  std::vector<Use> uses;
  add_uses(reference, uses, 0);
  return uses;
}

const std::vector<Use>& Calls::uses_of(Code function) {
  const auto [entry, is_new] = uses_.try_emplace(function.node);
  std::vector<Use>& uses = entry->second;
  if (!is_new) return uses;
  if (function->is("func_literal")) {
    add_uses(function, uses, 0);
  } else if (function->is("method_declaration")) {
    add_uses_of_method(function, uses);
  } else {
    const Declaration& declared = *function.item->binding_of(function->field("name"));
    for (const Code reference : names_.references_to(declared)) add_uses(reference, uses, 0);
  }
  return uses;
}

std::string quote(Node code) {
  constexpr size_t kMaxBytes = 60;
  const std::string_view text = code.text();
  const std::string_view start = text.substr(0, std::min(kMaxBytes, text.find('\n')));
  return fmt::format("`{}{}`", valid_utf8(start), start.size() < text.size() ? "..." : "");
}

}  // namespace assertcat::go
