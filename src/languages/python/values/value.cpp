#include "languages/python/values/value.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "languages/python/bounds.h"

namespace assertcat::python {
namespace {

using enum Collection;

// For a dictionary, the last value of a key takes the place of the first.
std::optional<std::vector<Value>> without_repeats(Collection type, std::vector<Value> items) {
  const auto key = [&](const Value& item) -> const Value& {
    return type == kDict ? item.items()[0] : item;
  };
  std::vector<Value> kept;
  for (Value& item : items) {
    if (!are_equal(key(item), key(item))) return std::nullopt;
    std::optional<bool> is_same = false;
    const auto same = std::ranges::find_if(kept, [&](const Value& other) {
      return (is_same = are_equal(key(other), key(item))) != false;
    });
    if (!is_same) return std::nullopt;
    if (same == kept.end()) {
      kept.push_back(std::move(item));
    } else if (type == kDict) {
      *same = make_container(kTuple, {key(*same), item.items()[1]});
    }
  }
  return kept;
}

std::optional<bool> are_equal_containers(const Value& a, const Value& b) {
  if (!a.is(kTuple) && !a.is(kList)) return std::nullopt;
  if (!b.is(a.as<Container>()->type) || a.items().size() != b.items().size()) return false;
  for (size_t index = 0; index < a.items().size(); ++index) {
    if (const auto same = are_equal(a.items()[index], b.items()[index]); same != true) return same;
  }
  return true;
}

}  // namespace

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Values Value::items() const { return is<Container>() ? *as<Container>()->items : Values(); }

std::optional<int64_t> Value::integer() const {
  if (is<bool>()) return *as<bool>() ? 1 : 0;
  return is<int64_t>() ? std::optional(*as<int64_t>()) : std::nullopt;
}

const std::string* Value::text() const {
  const auto* member = as<EnumMember>();
  return member != nullptr && member->is_string ? member->value->text() : as<std::string>();
}

const Class* Value::type() const {
  if (is<Instance>()) return &as<Instance>()->type;
  return is<EnumMember>() ? &as<EnumMember>()->type : as<Class>();
}

const Value& Value::without_none() const {
  return is<Unknown>() && as<Unknown>()->unless_none ? *as<Unknown>()->unless_none : *this;
}

ValuePtr share(Value value) { return std::make_shared<const Value>(std::move(value)); }

Value make_string(std::string text) {
  if (text.size() > kMaxFoldedBytes) return Unknown{Cause::kTooLarge};
  return text;
}

Value make_container(Collection type, std::vector<Value> items) {
  if (type == kSet || type == kDict) {
    if (items.size() > kMaxMessagesPerCall) return Unknown{Cause::kTooManyValues};
    std::optional<std::vector<Value>> distinct = without_repeats(type, std::move(items));
    if (!distinct) return Unknown{.is_foreign = true};
    items = std::move(*distinct);
  }
  // `a = (b, b)` doubles what is nested at no cost.
  size_t weight = 1;
  for (const Value& item : items) weight += item.is<Container>() ? item.as<Container>()->weight : 1;
  if (weight > kMaxFoldedBytes) return Unknown{Cause::kTooLarge};
  for (Value& item : items) {
    if (item.is(kIterator)) item = Unknown{Cause::kIterator};
  }
  return Container{type, std::make_shared<const std::vector<Value>>(std::move(items)), weight};
}

std::optional<Unknown> find_unknown(Values values) {
  std::optional<Unknown> found;
  const Node* parameter = nullptr;
  for (const Value& value : values) {
    const auto* unknown = value.as<Unknown>();
    if (unknown == nullptr) continue;
    if (!found || unknown->cause > found->cause) found = unknown->derived();
    // Of nested functions, the inner one's callers come first.
    if (unknown->parameter != nullptr &&
        (parameter == nullptr || unknown->parameter->begin > parameter->begin)) {
      parameter = unknown->parameter;
    }
    found->parameter = parameter;
  }
  return found;
}

Unknown unknown_from(Values operands, Cause otherwise) {
  if (std::optional<Unknown> unknown = find_unknown(operands)) return *unknown;
  for (const Value& value : operands) {
    if (value.is<External>()) return {Cause::kLibrary};
    if (const auto* foreign = value.as<Foreign>())
      return {foreign->is_environment ? Cause::kEnvironment : Cause::kRunTime};
  }
  return {otherwise};
}

std::optional<bool> truth_of(const Value& value) {
  if (value.is<None>()) return false;
  if (value.integer()) return value.integer() != 0;
  if (value.is<double>()) return *value.as<double>() != 0;
  if (value.is<std::string>()) return !value.text()->empty();
  if (value.is<Container>()) return value.is(kIterator) || !value.items().empty();
  if (value.is<Function>() || value.is<Partial>() || value.is<ModuleObject>()) return true;
  if (value.is<External>() && value.as<External>()->name.starts_with("antithesis.")) return true;
  return std::nullopt;
}

std::optional<bool> are_equal(const Value& a, const Value& b) {
  const auto* one = a.as<EnumMember>();
  const auto* other = b.as<EnumMember>();
  if (one != nullptr && other != nullptr && one->type.definition == other->type.definition) {
    return one->name == other->name;
  }
  if (a.text() != nullptr && b.text() != nullptr) return *a.text() == *b.text();
  if (a.is<None>() || b.is<None>()) {
    const Value& rest = a.is<None>() ? b : a;
    const bool is_made_here = rest.is<Instance>() && rest.as<Instance>()->call != nullptr;
    if (!rest.is_data() && truth_of(rest) != true && !is_made_here) return std::nullopt;
    return rest.is<None>();
  }
  if (!a.is_data() || !b.is_data() || one != nullptr || other != nullptr) return std::nullopt;
  if (a.integer() && b.integer()) return a.integer() == b.integer();
  if (a.is<double>() && b.is<double>()) return *a.as<double>() == *b.as<double>();
  if (a.is<double>() || b.is<double>()) {
    return a.integer() || b.integer() ? std::nullopt : std::optional(false);
  }
  return a.has_type_of(b) ? are_equal_containers(a, b) : false;
}

bool are_same_definition(const Value& a, const Value& b) {
  if (!a.has_type_of(b)) return false;
  if (a.is<External>()) return b.is_external(a.as<External>()->name);
  if (a.is<ModuleObject>()) return a.as<ModuleObject>()->stem == b.as<ModuleObject>()->stem;
  if (a.is<Function>()) return a.as<Function>()->definition == b.as<Function>()->definition;
  return a.is<Class>() && a.type()->definition == b.type()->definition;
}

bool holds_mutable(const Value& value) {
  return value.is(kList) || value.is(kSet) || value.is(kDict) ||
         std::ranges::any_of(value.items(), holds_mutable);
}

Value elements_of(const Value& value, Order order) {
  std::vector<Value> items;
  if (value.is(kDict)) {
    for (const Value& pair : value.items()) items.push_back(pair.items()[0]);
  } else if (value.is<std::string>() && llvm::isASCII(*value.text())) {
    for (const char c : *value.text()) items.emplace_back(std::string(1, c));
  } else if (value.is<Container>() && (!value.is(kSet) || order == Order::kAny)) {
    return Container{kTuple, value.as<Container>()->items, value.as<Container>()->weight};
  } else {
    return unknown_from({&value, 1}, Cause::kRunTime);
  }
  return make_container(kTuple, std::move(items));
}

}  // namespace assertcat::python
