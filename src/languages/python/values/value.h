// What an expression is known to be, without running anything.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "languages/python/values/unknown.h"

namespace assertcat::python {

struct Frame;
using FramePtr = std::shared_ptr<const Frame>;
using ValuePtr = std::shared_ptr<const Value>;
using Values = std::span<const Value>;

struct None {};

// A range or a dictionary's view can only be iterated over; an iterator, only once.
enum class Collection : uint8_t { kTuple, kList, kSet, kDict, kView, kIterator };

struct Container {
  Collection type;
  std::shared_ptr<const std::vector<Value>> items;  // of a dictionary, (key, value) tuples
  size_t weight = 1;                                // counts what is nested too
};

struct Class {
  const Node* definition;
  FramePtr closure;
  bool may_be_subclass = false;
  const Node* parameter = nullptr;  // whose argument would tell the exact class and object
  bool is_parameter_itself = false;
};

struct Instance {
  Class type;
  const Node* call = nullptr;  // that made it, if we saw that
  FramePtr frame;              // of that call
};

struct EnumMember {
  Class type;
  std::string_view name;
  ValuePtr value;
  bool is_string = false;
  bool formats_as_value = false;
};

struct Function {
  const Node* definition;
  FramePtr closure;
  ValuePtr self;  // null unless it is bound
};

struct Super {
  const Node* after;  // the class to look past
  ValuePtr self;
};

struct Partial {
  ValuePtr function;
  const Node* call;  // of functools.partial
  FramePtr frame;
};

struct ModuleObject {
  std::string_view stem;
};

// Something in a library, the SDK and builtins included, by its dotted name.
struct External {
  std::string name;
};

// An object that a library made, so of no class of ours.
struct Foreign {
  std::string maker;
  bool is_environment = false;  // it answers from outside the program
};

class Value {
 public:
  // Data comes first, up to EnumMember.
  using Variant =
      std::variant<None, bool, int64_t, double, std::string, Container, EnumMember, Class, Instance,
                   Function, Super, Partial, ModuleObject, External, Foreign, Unknown>;

  template <class T = Unknown>
    requires(!std::is_same_v<T, Value> && std::is_constructible_v<Variant, T>)
  Value(T alternative = {}) : variant_(std::move(alternative)) {}
  // Defined once, as they are costly to compile.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&variant_);
  }
  template <class T>
  [[nodiscard]] bool is() const {
    return as<T>() != nullptr;
  }
  [[nodiscard]] bool is(Collection type) const {
    return is<Container>() && as<Container>()->type == type;
  }
  [[nodiscard]] bool is(Cause cause) const {
    return is<Unknown>() && as<Unknown>()->cause == cause;
  }
  [[nodiscard]] bool is_external(std::string_view name) const {
    return is<External>() && as<External>()->name == name;
  }
  [[nodiscard]] bool is_data() const { return variant_.index() <= 6; }
  [[nodiscard]] bool has_type_of(const Value& other) const {
    return variant_.index() == other.variant_.index();
  }

  // Empty for all but a container.
  [[nodiscard]] Values items() const;
  // Of an integer or a boolean.
  [[nodiscard]] std::optional<int64_t> integer() const;
  // Of a string, or of an enum member that is one.
  [[nodiscard]] const std::string* text() const;
  // Of a class, an instance or an enum member.
  [[nodiscard]] const Class* type() const;
  // What calling it, or taking an attribute, works on.
  [[nodiscard]] const Value& without_none() const;

 private:
  Variant variant_;
};

[[nodiscard]] ValuePtr share(Value value);
// Both give an unknown value for what is past the limit on size.
[[nodiscard]] Value make_string(std::string text);
[[nodiscard]] Value make_container(Collection type, std::vector<Value> items);

// If some of the values are unknown, what a result made from them all is.
[[nodiscard]] std::optional<Unknown> find_unknown(Values values);
// What an operation that we do not model gives for these operands.
[[nodiscard]] Unknown unknown_from(Values operands, Cause otherwise = Cause::kNotEvaluated);

[[nodiscard]] std::optional<bool> truth_of(const Value& value);
[[nodiscard]] std::optional<bool> are_equal(const Value& a, const Value& b);
// True for two names of one function, class or module.
[[nodiscard]] bool are_same_definition(const Value& a, const Value& b);
[[nodiscard]] bool holds_mutable(const Value& value);

// A set has no order that we could know.
enum class Order { kMatters, kAny };
// What iterating gives, as a tuple, or an unknown value.
[[nodiscard]] Value elements_of(const Value& value, Order order = Order::kMatters);

}  // namespace assertcat::python
