// The signatures of the SDK's functions, and what is wrong with a call of one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "languages/python/evaluate/arguments.h"
#include "model/catalog.h"

namespace assertcat::python {

// The name of the SDK assertion that the value is, as static text, or "".
[[nodiscard]] std::string_view assertion_name(const Value& value);

class SdkCall {
 public:
  SdkCall(Evaluation& state, std::string_view name, Arguments arguments);

  [[nodiscard]] const Assertion* assertion() const { return assertion_; }  // null for assert_raw

  // Unknown if it is not given.
  Value evaluate(std::string_view parameter);
  // Why the call raises or has its arguments out of order; "" if it does not.
  [[nodiscard]] std::string fault() const;
  // Why an SDK before 0.4.0 would raise; "" if it would not.
  [[nodiscard]] std::string fault_before_0_4() const;
  [[nodiscard]] Condition condition() const;

 private:
  [[nodiscard]] std::optional<Argument> find(std::string_view parameter) const;
  [[nodiscard]] const Node* expression_for(std::string_view parameter) const;
  [[nodiscard]] std::string signature() const;

  Evaluation& state_;
  std::string_view name_;
  const Assertion* assertion_;
  std::span<const std::string_view> parameters_;  // the last is optional
  Arguments arguments_;
};

}  // namespace assertcat::python
