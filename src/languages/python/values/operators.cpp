#include "languages/python/values/operators.h"

#include <algorithm>
#include <compare>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CheckedArithmetic.h>

#include "languages/python/bounds.h"
#include "languages/python/values/formatting.h"

namespace assertcat::python {
namespace {

using enum Collection;

Value integer_arithmetic(std::string_view symbol, int64_t a, int64_t b) {
  std::optional<int64_t> result;
  if (symbol == "+") result = llvm::checkedAdd(a, b);
  if (symbol == "-") result = llvm::checkedSub(a, b);
  if (symbol == "*") result = llvm::checkedMul(a, b);
  if ((symbol == "/" || symbol == "//" || symbol == "%") && b == 0) return Unknown{Cause::kRaises};
  // Python and C++ round negative quotients differently.
  if (symbol == "//" && a >= 0 && b > 0) result = a / b;
  if (symbol == "%" && a >= 0 && b > 0) result = a % b;
  return result ? Value(*result) : Unknown{Cause::kNotEvaluated};
}

Value repeat(const std::string& text, int64_t count) {
  std::string result;
  for (; count > 0 && !text.empty() && result.size() <= kMaxFoldedBytes; --count) result += text;
  return make_string(std::move(result));
}

std::optional<bool> is_member(const Value& item, const Value& container) {
  if (item.text() != nullptr && container.is<std::string>()) {
    return container.text()->find(*item.text()) != std::string::npos;
  }
  if (!container.is<Container>()) return std::nullopt;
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
    return v.is<None>() || v.is<bool>() || v.is<EnumMember>();
  };
  if (!is_singleton(a) && !is_singleton(b)) return std::nullopt;
  if (a.is_data() && b.is_data() && !a.has_type_of(b)) return false;
  if (a.is<EnumMember>() && b.is<EnumMember>() && a.type()->definition != b.type()->definition)
    return false;
  return are_equal(a, b);
}

std::optional<bool> is_ordered(std::string_view symbol, const Value& a, const Value& b) {
  const auto real = [](const Value& v) {
    return v.is<double>() ? *v.as<double>() : static_cast<double>(*v.integer());
  };
  std::partial_ordering order = std::partial_ordering::unordered;
  if (a.is<std::string>() && b.is<std::string>()) {
    order = *a.text() <=> *b.text();
  } else if (a.integer() && b.integer()) {
    order = *a.integer() <=> *b.integer();
  } else if ((a.integer() || a.is<double>()) && (b.integer() || b.is<double>())) {
    order = real(a) <=> real(b);
  }
  if (order == std::partial_ordering::unordered) return std::nullopt;
  return order == 0 ? symbol.ends_with('=') : (order < 0) == symbol.starts_with('<');
}

bool is_sequence(const Value& value) {
  return value.is(kTuple) || value.is(kList) || value.is<std::string>();
}

}  // namespace

Value parse_number(std::string_view digits) {
  std::string plain = llvm::StringRef(digits).lower();
  std::erase(plain, '_');
  if (int64_t integer = 0; !llvm::StringRef(plain).getAsInteger(0, integer)) return integer;
  const bool is_float = !plain.starts_with("0x") && plain.find_first_of(".e") != std::string::npos;
  double real = 0;
  return is_float && llvm::to_float(plain, real) ? Value(real) : Unknown{Cause::kNotEvaluated};
}

Value apply_unary(std::string_view symbol, const Value& operand) {
  if (const std::optional<bool> truth = truth_of(operand); truth && symbol == "not") return !*truth;
  if (symbol == "-" && operand.is<double>()) return -*operand.as<double>();
  if (operand.integer()) return integer_arithmetic(symbol, 0, *operand.integer());
  return unknown_from({&operand, 1});
}

Value apply_binary(std::string_view symbol, const Value& left, const Value& right) {
  if (symbol == "%" && left.is<std::string>()) return format_with_percent(*left.text(), right);
  if (left.integer() && right.integer()) {
    return integer_arithmetic(symbol, *left.integer(), *right.integer());
  }
  if (symbol == "*" && left.is<std::string>() && right.integer())
    return repeat(*left.text(), *right.integer());
  if (symbol == "*" && left.integer() && right.is<std::string>())
    return repeat(*right.text(), *left.integer());
  if (symbol == "*" && left.is(kList) && right.integer() && right.integer() <= 100 &&
      left.items().size() <= kMaxMessagesPerCall) {
    std::vector<Value> items;
    for (int64_t count = *right.integer(); count > 0; --count)
      llvm::append_range(items, left.items());
    return make_container(kList, std::move(items));
  }
  if (symbol != "+") return unknown_from({{left, right}});
  for (const Collection type : {kTuple, kList}) {
    if (!left.is(type) || !right.is(type)) continue;
    std::vector<Value> items(left.items().begin(), left.items().end());
    items.insert(items.end(), right.items().begin(), right.items().end());
    return make_container(type, std::move(items));
  }
  return concatenate({{left, right}});
}

Value compare(std::string_view symbol, const Value& left, const Value& right) {
  if (std::optional<Unknown> missing = find_unknown({{left, right}})) return *missing;
  const std::optional<bool> holds = symbol == "==" || symbol == "!=" ? are_equal(left, right)
                                    : symbol.ends_with("in")         ? is_member(left, right)
                                    : symbol.starts_with("is")       ? is_identical(left, right)
                                                               : is_ordered(symbol, left, right);
  const bool is_negated = symbol == "!=" || symbol == "not in" || symbol == "is not";
  return holds ? Value(*holds != is_negated) : unknown_from({{left, right}});
}

Value look_up(const Value& dictionary, const Value& key, const Value& otherwise) {
  if (!dictionary.is(kDict) || !key.is_data()) return unknown_from({{dictionary, key}});
  for (const Value& pair : dictionary.items()) {
    const std::optional<bool> same = are_equal(pair.items()[0], key);
    if (same != false) return same ? pair.items()[1] : unknown_from({&key, 1});
  }
  return otherwise;
}

Value slice(const Value& container, const Value& start, const Value& stop) {
  const Value elements = elements_of(container);
  if (!is_sequence(container) || !elements.is(kTuple) || !start.integer() || !stop.integer())
    return unknown_from({{container, start, stop}});
  const int64_t size = std::ssize(elements.items());
  const auto place = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  const int64_t first = place(*start.integer());
  const Values part =
      elements.items().subspan(first, std::max(place(*stop.integer()), first) - first);
  if (container.is<std::string>()) return concatenate(part);
  return make_container(container.as<Container>()->type, {part.begin(), part.end()});
}

Value subscript(const Value& container, const Value& index) {
  if (container.is(kDict)) return look_up(container, index, Unknown{Cause::kRaises});
  const Value elements = elements_of(container);
  if (!is_sequence(container) || !elements.is(kTuple) || !index.integer())
    return unknown_from({{container, index}});
  const int64_t size = std::ssize(elements.items());
  const int64_t at = *index.integer();
  if (at >= size || at < -size) return Unknown{Cause::kRaises};
  return elements.items()[at < 0 ? at + size : at];
}

}  // namespace assertcat::python
