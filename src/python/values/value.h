// What an expression is known to be, without running anything.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "python/syntax/node.h"

namespace assertcat::python {

struct Frame;
using FramePtr = std::shared_ptr<Frame>;

// The comments name the fields of Value that each type uses.
enum class Type : uint8_t {
  kUnknown,  // node: the expression at fault, if one is; text: what is wrong with it
  // Data:
  kNone,
  kBool,    // integer
  kInt,     // integer
  kFloat,   // real
  kString,  // text
  kTuple,   // items
  kList,
  kSet,
  kDict,        // items: a tuple for each key and value
  kEnumMember,  // node: the class; text: its name; items: its value; integer: an EnumStyle
  // Objects:
  kModule,    // text: its stem
  kExternal,  // text: the dotted name of something in a library, the SDK and builtins included
  kForeign,   // made by a library, so of no class of ours
  kFunction,  // node; frame: its closure; items: the `self` that it is bound to, if any
  kClass,     // node; frame
  kInstance,  // node: the class; call and frame: where it was made, if we saw that
  kSuper,     // node: the class to look past; items: `self`
  kMethod,    // text: its name; items: the data that it is called on
  kPartial,   // call and frame: of functools.partial; items: the function
};

enum EnumStyle : uint8_t { kPlainEnum, kMixesInStr, kStrEnum };

struct Value {
  Type type = Type::kUnknown;
  bool is_runtime = false;       // kUnknown: whoever calls, it stays unknown
  bool is_an_assertion = false;  // kUnknown: it is one of the SDK's, but which?
  bool may_be_subclass = false;  // kClass and kInstance
  int64_t integer = 0;
  double real = 0;
  std::string text;
  std::shared_ptr<const std::vector<Value>> contents;
  const Node* node = nullptr;
  const Node* call = nullptr;
  FramePtr frame;
  // The function whose callers could say more: this comes from one of its parameters.
  const Node* needs = nullptr;

  [[nodiscard]] bool is(Type wanted) const { return type == wanted; }
  [[nodiscard]] bool is_external(std::string_view name) const {
    return is(Type::kExternal) && text == name;
  }
  [[nodiscard]] bool is_data() const { return type >= Type::kNone && type <= Type::kEnumMember; }
  [[nodiscard]] bool is_container() const { return type >= Type::kTuple && type <= Type::kDict; }
  [[nodiscard]] bool is_integer() const { return is(Type::kInt) || is(Type::kBool); }
  [[nodiscard]] std::span<const Value> items() const {
    return contents ? std::span(*contents) : std::span<const Value>();
  }
  [[nodiscard]] Value with_items(std::vector<Value> items) const;
};

inline constexpr const char* kAtRunTime = "is known only at run time";

[[nodiscard]] Value unknown(const Node* culprit = nullptr, std::string why = kAtRunTime);
// An attribute that only the callers who pass `object` can settle.
[[nodiscard]] Value depends_on(const Value& object, const Node& culprit);
[[nodiscard]] Value make_bool(bool truth);
[[nodiscard]] Value make_int(int64_t integer);
// Both give an unknown value for what is past the limit on size.
[[nodiscard]] Value make_string(std::string text);
[[nodiscard]] Value make_container(Type type, std::vector<Value> items);

// If some of the values are unknown, what a result made from them all is.
[[nodiscard]] std::optional<Value> find_unknown(std::span<const Value> values);

// The text of a string, or of an enum member that is one.
[[nodiscard]] const std::string* as_string(const Value& value);

[[nodiscard]] std::optional<bool> truth_of(const Value& value);
[[nodiscard]] std::optional<bool> are_equal(const Value& a, const Value& b);
[[nodiscard]] bool holds_mutable(const Value& value);

// A set has no order that we could know.
enum class Order { kMatters, kAny };
// What iterating gives, as a tuple, or an unknown value.
[[nodiscard]] Value elements_of(const Value& value, Order order = Order::kMatters);

}  // namespace assertcat::python
