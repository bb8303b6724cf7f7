#include "python/values/value.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "python/bounds.h"

namespace assertcat::python {
namespace {

using enum Type;

Value too_large() { return unknown(nullptr, "grows past the limit of 65,536 bytes or items"); }

// Counts what is nested too, as `a = (b, b)` doubles it at no cost.
size_t weight_of(const Value& value) { return value.is_container() ? value.integer : 1; }

// Drops repeats. For a dictionary, the last value of a key takes the place of the first.
std::optional<std::vector<Value>> without_repeats(Type type, std::vector<Value> items) {
  const auto key = [&](const Value& item) -> const Value& {
    return type == kDict ? item.items()[0] : item;
  };
  if (items.size() > kMaxMessagesPerCall) return std::nullopt;
  std::vector<Value> kept;
  for (Value& item : items) {
    if (!are_equal(key(item), key(item))) return std::nullopt;
    const auto same = std::ranges::find_if(
        kept, [&](const Value& other) { return are_equal(key(other), key(item)) == true; });
    (same == kept.end() ? kept.emplace_back() : *same) = std::move(item);
  }
  return kept;
}

}  // namespace

Value Value::with_items(std::vector<Value> items) const {
  Value copy = *this;
  copy.contents = std::make_shared<const std::vector<Value>>(std::move(items));
  return copy;
}

Value unknown(const Node* culprit, std::string why) {
  return {.is_runtime = true, .text = std::move(why), .node = culprit};
}

Value depends_on(const Value& object, const Node& culprit) {
  return {.is_runtime = object.needs == nullptr,
          .text = "is a field, which each object may set",
          .node = &culprit,
          .needs = object.needs};
}

Value make_bool(bool truth) { return {.type = kBool, .integer = truth ? 1 : 0}; }

Value make_int(int64_t integer) { return {.type = kInt, .integer = integer}; }

Value make_string(std::string text) {
  if (text.size() > kMaxFoldedBytes) return too_large();
  return {.type = kString, .text = std::move(text)};
}

Value make_container(Type type, std::vector<Value> items) {
  if (type == kSet || type == kDict) {
    std::optional<std::vector<Value>> distinct = without_repeats(type, std::move(items));
    if (!distinct) return unknown();
    items = std::move(*distinct);
  }
  size_t weight = 1;
  for (const Value& item : items) weight += weight_of(item);
  if (weight > kMaxFoldedBytes) return too_large();
  return Value{.type = type, .integer = static_cast<int64_t>(weight)}.with_items(std::move(items));
}

std::optional<Value> find_unknown(std::span<const Value> values) {
  std::optional<Value> found;
  for (const Value& value : values) {
    if (!value.is(kUnknown)) continue;
    // Of nested functions, the inner one's callers come first.
    const Node* needs = found ? found->needs : nullptr;
    if (needs == nullptr || (value.needs != nullptr && value.needs->begin > needs->begin)) {
      needs = value.needs;
    }
    if (!found || (value.is_runtime && !found->is_runtime)) found = value;
    found->needs = needs;
    found->is_an_assertion = false;
  }
  return found;
}

const std::string* as_string(const Value& value) {
  if (value.is(kEnumMember) && value.integer != kPlainEnum) return as_string(value.items()[0]);
  return value.is(kString) ? &value.text : nullptr;
}

std::optional<bool> truth_of(const Value& value) {
  if (value.is(kNone)) return false;
  if (value.is_integer()) return value.integer != 0;
  if (value.is(kFloat)) return value.real != 0;
  if (value.is(kString)) return !value.text.empty();
  if (value.is_container()) return !value.items().empty();
  if (value.is(kFunction) || value.is(kModule)) return true;
  return std::nullopt;
}

std::optional<bool> are_equal(const Value& a, const Value& b) {
  if (a.is(kEnumMember) && b.is(kEnumMember) && a.node == b.node) {
    if (a.text == b.text) return true;
    return are_equal(a.items()[0], b.items()[0]).value_or(false);
  }
  if (as_string(a) != nullptr && as_string(b) != nullptr) return *as_string(a) == *as_string(b);
  if (a.is(kNone) || b.is(kNone)) {
    const Value& other = a.is(kNone) ? b : a;
    const bool is_made_here = other.is(kInstance) && other.call != nullptr;
    if (!other.is_data() && !other.is(kFunction) && !is_made_here) return std::nullopt;
    return other.is(kNone);
  }
  if (!a.is_data() || !b.is_data() || a.is(kEnumMember) || b.is(kEnumMember)) return std::nullopt;
  if (a.is_integer() && b.is_integer()) return a.integer == b.integer;
  if (a.is(kFloat) || b.is(kFloat)) {
    return a.type == b.type ? std::optional(a.real == b.real) : std::nullopt;
  }
  if (a.type != b.type || a.items().size() != b.items().size()) return false;
  if (a.is(kSet) || a.is(kDict)) return std::nullopt;
  for (size_t index = 0; index < a.items().size(); ++index) {
    if (const auto same = are_equal(a.items()[index], b.items()[index]); same != true) return same;
  }
  return true;
}

bool holds_mutable(const Value& value) {
  return value.is_container() &&
         (!value.is(kTuple) || std::ranges::any_of(value.items(), holds_mutable));
}

Value elements_of(const Value& value, Order order) {
  if (value.is(kUnknown) || value.is(kTuple)) return value;
  std::vector<Value> items;
  if (value.is(kDict)) {
    for (const Value& pair : value.items()) items.push_back(pair.items()[0]);
  } else if (value.is(kString) && llvm::isASCII(value.text)) {
    for (const char c : value.text) items.push_back(make_string({c}));
  } else if (value.is(kList) || (value.is(kSet) && order == Order::kAny)) {
    Value tuple = value;
    tuple.type = kTuple;
    return tuple;
  } else {
    return unknown();
  }
  return make_container(kTuple, std::move(items));
}

}  // namespace assertcat::python
