#include "languages/go/sites/values.h"

#include <algorithm>
#include <variant>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/go/resolve/types.h"
#include "languages/go/text/literals.h"

namespace assertcat::go {
namespace {

using enum Value::Form;
using Declared = Declaration::Form;

constexpr int kMaxSteps = 5000;
constexpr size_t kMaxTextBytes = size_t{1} << 20;

Value varies(Code cause, std::string_view why = "is not a constant", std::string_view advice = "") {
  return {.cause = cause, .why = why, .advice = advice};
}

Value unmodelled(Code cause) {
  return {.form = kUnmodelled, .cause = cause, .why = "is not a plain string constant"};
}

// Of two parameters, that of the inner function must be settled first.
bool decides(const Value& a, const Value& b) {
  if (a.form != kParameter || b.form != kParameter) return a.form >= b.form;
  return a.cause->begin() >= b.cause->begin();
}

Value with_type(Value value, Code use, Code type) {
  // Inside an interface, values are equal only if their types are.
  if (value.is_known() && (type->text() == "any" || type->is("interface_type"))) {
    return unmodelled(use);
  }
  value.has_named_type |= type && !llvm::is_contained({"string", "int"}, type->text());
  return value;
}

// From the link that calls the parameter's function. Empty if none does.
Chain from_call_of(const Declaration& parameter, Chain chain) {
  while (!chain.empty() && chain.front().function.node != parameter.owner.node) {
    chain = chain.subspan(1);
  }
  return chain;
}

Value up_to_callers(const Declaration& parameter) {
  return {.form = kParameter,
          .text = fmt::format("\xFF{}\xFF", parameter.name->begin()),
          .cause = parameter.owner};
}

struct Operand {
  Code code;
  Chain chain;
};

class Evaluator {
 public:
  explicit Evaluator(Names& names) : names_(names) {}

  Value evaluate(Code code, Chain chain) {
    if (++steps_ > kMaxSteps) return varies(code, "takes too many steps to work out");
    const std::string_view kind = code->kind();
    if (kind.ends_with("string_literal")) {
      std::optional<std::string> text = unquote(code->text());
      return text ? Value{kString, std::move(*text)} : varies(code, "is not a valid literal");
    }
    if (kind == "true" || kind == "false") return Value::of(kind == "true");
    if (kind == "iota") return {kInteger, std::to_string(iota_)};
    if (int number = 0;
        kind == "int_literal" && !llvm::StringRef(code->text()).getAsInteger(0, number)) {
      return {kInteger, std::to_string(number)};
    }
    if (llvm::is_contained({"int_literal", "float_literal", "rune_literal", "nil"}, kind)) {
      return unmodelled(code);
    }
    if (kind == "parenthesized_expression") return evaluate(code.inner(), chain);
    if (kind == "unary_expression") return unary(code, chain);
    if (kind == "binary_expression") {
      Value left = evaluate(code.field("left"), chain);
      Value value = combine(std::move(left), code->field("operator").text(),
                            evaluate(code.field("right"), chain));
      if (!value.cause) value.cause = code;
      return value;
    }
    if (kind == "call_expression") return call(code, chain);
    const Declaration* declared = code ? names_.declaration_of(code) : nullptr;
    if (declared != nullptr) return with_type(named(code, *declared, chain), code, declared->type);
    const Import* import = Names::import_in(code);
    if (kind != "identifier" && import == nullptr) return varies(code);
    if (import != nullptr && import->is_ambiguous) return varies(code, kIsAmbiguous);
    names_.report_unread_mentions(code);
    return varies(code, "is not declared in the code that was read");
  }

 private:
  Value unary(Code code, Chain chain) {
    Value operand = evaluate(code.field("operand"), chain);
    if (code->field("operator").is("!")) return negate(std::move(operand));
    if (code->field("operator").is("-") && operand.form <= kUnmodelled) return unmodelled(code);
    return varies(code);
  }

  // A method may change its receiver, unless that is known to be a copy.
  bool may_change(const Declaration& declared) {
    const auto gets_copy = [&](Node selector) {
      const Code method = member_selected_by(declared.name.at(selector), names_).signature;
      return method.field("receiver").inner().field("type")->is("type_identifier");
    };
    return declared.may_change || !std::ranges::all_of(declared.selectors, gets_copy);
  }

  Value named(Code use, const Declaration& declared, Chain chain) {
    if (declared.form == Declared::kConstant) {
      const size_t outer = std::exchange(iota_, declared.iota);
      Value value = declared.value ? evaluate(declared.value, {}) : varies(use);
      iota_ = outer;
      return value;
    }
    if (declared.form == Declared::kVariable && !declared.scope) {
      return varies(use, "is a variable of the package", "make it a constant");
    }
    if (may_change(declared)) return varies(use, "may change after it is declared");
    if (declared.form != Declared::kParameter) {
      return declared.value ? evaluate(declared.value, chain) : varies(use);
    }
    chain = from_call_of(declared, chain);
    if (chain.empty()) return up_to_callers(declared);
    const Use& caller = *chain.front().call;
    if (declared.index >= caller.arguments.size()) {
      return varies(caller.code, "spreads its arguments");
    }
    return evaluate(caller.code.at(caller.arguments[declared.index]), chain.subspan(1));
  }

  // With what the callers give in place of `rest...`. Otherwise, why that is not known.
  std::variant<std::vector<Operand>, Value> operands_of(Code call, std::span<const Node> arguments,
                                                        Chain chain) {
    std::vector<Operand> operands;
    while (!arguments.empty()) {
      const Code last = call.at(arguments.back());
      for (const Node argument : arguments) operands.push_back({call.at(argument), chain});
      if (!last->is("variadic_argument")) break;
      operands.pop_back();
      const Declaration* rest = names_.declaration_of(last.inner());
      if (rest == nullptr || !rest->name->parent().is("variadic_parameter_declaration") ||
          rest->may_change) {
        return varies(last);
      }
      chain = from_call_of(*rest, chain);
      if (chain.empty()) return up_to_callers(*rest);
      const Use& caller = *chain.front().call;
      const std::vector<Node>& given = caller.arguments;
      if (given.size() < rest->index || (given.size() == 1 && given[0].is("call_expression"))) {
        return varies(caller.code, "spreads its arguments");
      }
      arguments = std::span(given).subspan(rest->index);
      // Any other use of the slice may change its elements.
      if (!arguments.empty() && rest->uses.size() > 1) return varies(last);
      call = caller.code;
      chain = chain.subspan(1);
    }
    return operands;
  }

  Value call(Code code, Chain chain) {
    const Code callee = code.field("function");
    const std::vector<Node> arguments = code->field("arguments").children();
    const Import* import = Names::import_in(callee);
    if (import != nullptr && import->path == "fmt" && callee->field("field").text() == "Sprintf" &&
        !arguments.empty()) {
      return sprintf(code, arguments, chain);
    }
    if (arguments.size() != 1) return varies(code);
    const Declaration* declared = names_.declaration_of(callee);
    if (declared != nullptr ? declared->form != Declared::kType : callee->text() != "string") {
      return varies(code);
    }
    // A conversion keeps a string, and may make a character of a number.
    Value value = evaluate(code.at(arguments.front()), chain);
    if (value.is_known() && value.form != kString) return unmodelled(code);
    value.has_named_type = declared != nullptr;
    return value;
  }

  // Only %s, %d, %v and %%.
  Value sprintf(Code code, const std::vector<Node>& arguments, Chain chain) {
    Value format = evaluate(code.at(arguments.front()), chain);
    if (format.form == kParameter) format.text += code->text();
    if (format.form != kString) return format;
    const auto spread = operands_of(code, std::span(arguments).subspan(1), chain);
    if (const Value* unknown = std::get_if<Value>(&spread)) return *unknown;
    const auto& operands = std::get<std::vector<Operand>>(spread);
    Value result{kString};
    size_t next = 0;
    for (llvm::StringRef rest = format.text; !rest.empty();) {
      const llvm::StringRef plain = rest.take_front(rest.find('%'));
      const llvm::StringRef verb = rest.substr(plain.size(), 2);
      rest = rest.substr(plain.size() + 2);
      Value part{kString, verb == "%%" ? "%" : ""};
      if (!verb.empty() && verb != "%%") {
        if (next == operands.size()) return varies(code);
        const Operand& operand = operands[next++];
        part = evaluate(operand.code, operand.chain);
        if (part.is_known()) {
          const bool fits = verb == "%v" || (verb == "%s" && part.form == kString) ||
                            (verb == "%d" && part.form == kInteger);
          if (!fits || part.has_named_type) return varies(code);
          part.form = kString;
        }
      }
      result =
          combine(combine(std::move(result), "+", {kString, plain.str()}), "+", std::move(part));
    }
    if (!result.cause) result.cause = code;
    return next == operands.size() ? result : varies(code);
  }

  Names& names_;
  int steps_ = 0;
  size_t iota_ = 0;
};

}  // namespace

bool Value::is(bool truth) const { return form == kBoolean && (text == "true") == truth; }

Value Value::of(bool truth) { return {kBoolean, truth ? "true" : "false"}; }

Value evaluate(Code expression, Chain chain, Names& names) {
  Value value = Evaluator(names).evaluate(expression, chain);
  if (!value.cause) value.cause = expression;
  return value;
}

Value negate(Value value) {
  if (value.form == kBoolean) return Value::of(value.is(false));
  value.text += '!';
  return value;
}

Value combine(Value left, std::string_view operation, Value right) {
  if (operation == "&&" || operation == "||") {
    const bool decisive = operation == "||";
    if (left.is(decisive) || right.is(!decisive)) return left;
    if (right.is(decisive) || left.is(!decisive)) return right;
  }
  if (left.text.size() + right.text.size() > kMaxTextBytes) return varies({}, "is over 1 MiB long");
  if (!left.is_known() || !right.is_known()) {
    std::string text = left.text + std::string(operation == "+" ? "" : operation) + right.text;
    Value value = decides(left, right) ? std::move(left) : std::move(right);
    value.text = value.form == kParameter ? std::move(text) : "";
    return value;
  }
  if (left.form != right.form) return unmodelled({});
  if (operation == "==" || operation == "!=") {
    return Value::of((left.text == right.text) == (operation == "=="));
  }
  left.has_named_type |= right.has_named_type;
  if (left.form == kString && operation == "+") {
    left.text += right.text;
    return left;
  }
  if (left.form != kInteger) return unmodelled({});
  const int64_t a = std::stoll(left.text);
  const int64_t b = std::stoll(right.text);
  if (operation == "<" || operation == ">=") return Value::of((a < b) == (operation == "<"));
  if (operation == ">" || operation == "<=") return Value::of((a > b) == (operation == ">"));
  // Small enough for every integer type.
  if (operation != "+" || a + b > INT8_MAX) return unmodelled({});
  left.text = std::to_string(a + b);
  return left;
}

}  // namespace assertcat::go
