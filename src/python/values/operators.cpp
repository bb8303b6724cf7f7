#include "python/values/operators.h"

#include <algorithm>
#include <compare>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CheckedArithmetic.h>

#include "python/bounds.h"
#include "python/values/formatting.h"

namespace assertcat::python {
namespace {

using enum Type;

Value unevaluated() { return unknown(nullptr, "is arithmetic that assertcat does not evaluate"); }

Value from_optional(std::optional<bool> truth, bool negate = false) {
  return truth ? make_bool(*truth != negate) : unknown();
}

Value integer_arithmetic(std::string_view symbol, int64_t a, int64_t b) {
  std::optional<int64_t> result;
  if (symbol == "+") result = llvm::checkedAdd(a, b);
  if (symbol == "-") result = llvm::checkedSub(a, b);
  if (symbol == "*") result = llvm::checkedMul(a, b);
  // Python and C++ round negative quotients differently.
  if (symbol == "//" && a >= 0 && b > 0) result = a / b;
  if (symbol == "%" && a >= 0 && b > 0) result = a % b;
  return result ? make_int(*result) : unevaluated();
}

Value repeat(const std::string& text, int64_t count) {
  std::string result;
  for (; count > 0 && !text.empty() && result.size() <= kMaxFoldedBytes; --count) result += text;
  return make_string(std::move(result));
}

std::optional<bool> is_member(const Value& item, const Value& container) {
  if (as_string(item) != nullptr && container.is(kString)) {
    return container.text.find(*as_string(item)) != std::string::npos;
  }
  if (!container.is_container()) return std::nullopt;
  std::optional<bool> found = false;
  const Value elements = elements_of(container, Order::kAny);
  for (const Value& element : elements.items()) {
    const std::optional<bool> same = are_equal(item, element);
    if (same == true) return true;
    if (!same) found.reset();
  }
  return found;
}

std::optional<bool> is_identical(const Value& a, const Value& b) {
  const auto is_singleton = [](const Value& v) {
    return v.is(kNone) || v.is(kBool) || v.is(kEnumMember);
  };
  if (!is_singleton(a) && !is_singleton(b)) return std::nullopt;
  if (a.is_data() && b.is_data() && a.type != b.type) return false;
  if (a.is(kEnumMember) && a.node != b.node) return std::nullopt;
  return are_equal(a, b);
}

std::partial_ordering order_of(const Value& a, const Value& b) {
  if (a.is(kString) && b.is(kString)) return a.text <=> b.text;
  if (a.is_integer() && b.is_integer()) return a.integer <=> b.integer;
  const auto real = [](const Value& v) {
    return v.is(kFloat) ? v.real : static_cast<double>(v.integer);
  };
  if ((a.is_integer() || a.is(kFloat)) && (b.is_integer() || b.is(kFloat)))
    return real(a) <=> real(b);
  return std::partial_ordering::unordered;
}

}  // namespace

Value parse_number(std::string_view digits) {
  std::string plain = llvm::StringRef(digits).lower();
  std::erase(plain, '_');
  Value number{.type = kInt};
  if (!llvm::StringRef(plain).getAsInteger(0, number.integer)) return number;
  number.type = kFloat;
  const bool is_float = !plain.starts_with("0x") && plain.find_first_of(".e") != std::string::npos;
  return is_float && llvm::to_float(plain, number.real) ? number : unknown();
}

Value apply_unary(std::string_view symbol, const Value& operand) {
  if (operand.is(kUnknown)) return operand;
  if (symbol == "not") return from_optional(truth_of(operand), /*negate=*/true);
  if (symbol == "-" && operand.is(kFloat)) return {.type = kFloat, .real = -operand.real};
  return operand.is_integer() ? integer_arithmetic(symbol, 0, operand.integer) : unknown();
}

Value apply_binary(std::string_view symbol, const Value& left, const Value& right) {
  if (symbol == "%" && left.is(kString)) return format_with_percent(left.text, right);
  if (std::optional<Value> missing = find_unknown({{left, right}})) return *missing;
  if (left.is_integer() && right.is_integer()) {
    return integer_arithmetic(symbol, left.integer, right.integer);
  }
  if (symbol == "*" && left.is(kString) && right.is(kInt)) return repeat(left.text, right.integer);
  if (symbol == "*" && left.is(kInt) && right.is(kString)) return repeat(right.text, left.integer);
  if (symbol != "+") return unevaluated();
  if (left.type != right.type || !(left.is(kTuple) || left.is(kList))) {
    return concatenate({{left, right}});
  }
  std::vector<Value> items = *left.contents;
  items.insert(items.end(), right.items().begin(), right.items().end());
  return make_container(left.type, std::move(items));
}

Value compare(std::string_view symbol, const Value& left, const Value& right) {
  if (std::optional<Value> missing = find_unknown({{left, right}})) return *missing;
  if (symbol == "==" || symbol == "!=")
    return from_optional(are_equal(left, right), symbol == "!=");
  if (symbol.ends_with("in")) return from_optional(is_member(left, right), symbol != "in");
  if (symbol.starts_with("is")) return from_optional(is_identical(left, right), symbol != "is");
  const std::partial_ordering order = order_of(left, right);
  if (order == std::partial_ordering::unordered) return unknown();
  return make_bool(order == 0 ? symbol.ends_with('=') : (order < 0) == symbol.starts_with('<'));
}

Value look_up(const Value& dictionary, const Value& key, const Value& otherwise) {
  if (std::optional<Value> missing = find_unknown({{dictionary, key}})) return *missing;
  for (const Value& pair : dictionary.items()) {
    const std::optional<bool> same = are_equal(pair.items()[0], key);
    if (same != false) return same ? pair.items()[1] : unknown();
  }
  return otherwise;
}

Value slice(const Value& container, const Value& start, const Value& stop) {
  const Value elements = container.is(kDict) ? unknown() : elements_of(container);
  if (std::optional<Value> missing = find_unknown({{elements, start, stop}})) return *missing;
  if (!start.is(kInt) || !stop.is(kInt)) return unknown();
  const int64_t size = std::ssize(elements.items());
  const auto place = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  const int64_t first = place(start.integer);
  const std::span<const Value> part =
      elements.items().subspan(first, std::max(place(stop.integer), first) - first);
  return container.is(kString) ? concatenate(part)
                               : make_container(container.type, {part.begin(), part.end()});
}

Value subscript(const Value& container, const Value& index) {
  if (container.is(kDict)) return look_up(container, index, unknown());
  if (std::optional<Value> missing = find_unknown({{container, index}})) return *missing;
  const Value elements = elements_of(container);
  const int64_t size = std::ssize(elements.items());
  if (!index.is_integer() || index.integer >= size || index.integer < -size) return unknown();
  return elements.items()[index.integer < 0 ? index.integer + size : index.integer];
}

}  // namespace assertcat::python
