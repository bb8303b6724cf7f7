#include "languages/python/sites/sdk_call.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/python/program/sdk_names.h"
#include "languages/python/python.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

std::span<const std::string_view> parameters_of(const Assertion* assertion) {
  using Names = std::string_view;
  static constexpr std::array<Names, 3> kCondition = {"condition", "message", "details"};
  static constexpr std::array<Names, 4> kLeftRight = {"left", "right", "message", "details"};
  static constexpr std::array<Names, 3> kNamedBools = {"named_bools", "message", "details"};
  static constexpr std::array<Names, 14> kRaw = {
      "condition",   "message",        "details",          "loc_filename", "loc_function",
      "loc_class",   "loc_begin_line", "loc_begin_column", "hit",          "must_hit",
      "assert_type", "display_type",   "assert_id",        "guidance_data"};
  if (assertion == nullptr) return kRaw;
  if (assertion->operands == Operands::kLeftRight) return kLeftRight;
  if (assertion->operands == Operands::kNamedBools) return kNamedBools;
  return std::span(kCondition).subspan(assertion->operands == Operands::kNone ? 1 : 0);
}

bool is_never_a_string(const Node& node) {
  return node.is(kComparison) || node.is(kUnary) || node.is(kComprehension) || node.is(kLambda) ||
         (node.kind >= kNumber && node.kind <= kDict);
}

}  // namespace

std::string_view assertion_name(const Value& value) {
  llvm::StringRef name = value.is<External>() ? llvm::StringRef(value.as<External>()->name) : "";
  if (!name.consume_front(kAssertionsModule) || !name.consume_front(".")) return {};
  if (const Assertion* assertion = kLanguage.spellings.find(name)) return assertion->name;
  return std::string_view(name) == kRawAssertion ? kRawAssertion : "";
}

SdkCall::SdkCall(Evaluation& state, std::string_view name, Arguments arguments)
    : state_(state),
      name_(name),
      assertion_(kLanguage.spellings.find(name)),
      parameters_(parameters_of(assertion_)),
      arguments_(std::move(arguments)) {}

std::optional<Argument> SdkCall::find(std::string_view parameter) const {
  const auto known = std::ranges::find(parameters_, parameter);
  if (known == parameters_.end()) return std::nullopt;
  return arguments_.find(known - parameters_.begin(), parameter);
}

const Node* SdkCall::expression_for(std::string_view parameter) const {
  const std::optional<Argument> argument = find(parameter);
  return argument && !argument->value ? argument->node : nullptr;
}

Value SdkCall::evaluate(std::string_view parameter) {
  const std::optional<Argument> argument = find(parameter);
  return argument ? python::evaluate(state_, *argument) : Value();
}

std::string SdkCall::signature() const {
  return fmt::format("{}({})", name_, llvm::join(parameters_.begin(), parameters_.end(), ", "));
}

std::string SdkCall::fault() const {
  const size_t count = arguments_.positional.size();
  if (count > parameters_.size()) {
    return fmt::format("{} takes {} arguments, not {}", signature(), parameters_.size(), count);
  }
  for (const auto& [keyword, argument] : arguments_.keywords) {
    const auto known = std::ranges::find(parameters_, keyword);
    if (known == parameters_.end())
      return fmt::format("{} has no parameter `{}`", signature(), keyword);
    if (known - parameters_.begin() < std::ssize(arguments_.positional)) {
      return fmt::format("{} is given `{}` twice", signature(), keyword);
    }
  }
  for (const std::string_view parameter : parameters_.first(parameters_.size() - 1)) {
    if (!find(parameter)) return fmt::format("{} is not given its `{}`", signature(), parameter);
  }
  const Node* message = expression_for("message");
  const Node* condition = expression_for("condition");
  const Node* details = expression_for("details");
  if (message != nullptr && is_never_a_string(*message)) {
    return fmt::format("{} is given a message that is no string", signature());
  }
  if (condition != nullptr && condition->is(kString) && message != nullptr &&
      !message->is(kString)) {
    return fmt::format("{} is given its message first", signature());
  }
  if (details != nullptr && details->is(kString)) {
    return fmt::format("{} is given a string for its details", signature());
  }
  return "";
}

std::string SdkCall::fault_before_0_4() const {
  if (assertion_ != nullptr && !assertion_->guidance_type().empty()) {
    return fmt::format("{} does not exist before SDK 0.4.0", name_);
  }
  if (!find("details")) return fmt::format("{} needs its `details` before SDK 0.4.0", name_);
  return arguments_.positional.size() == parameters_.size() && assertion_ == nullptr
             ? "assert_raw takes no `guidance_data` before SDK 0.4.0"
             : "";
}

Condition SdkCall::condition() const {
  const Node* node = assertion_ != nullptr ? expression_for("condition") : nullptr;
  if (node == nullptr) return Condition::kVaries;
  if (node->is(kTuple) && !node->children.empty() && node->find_child(kStarred) == nullptr) {
    return Condition::kTuple;
  }
  if (node->is(kString) && node->find_child(kText) != nullptr) return Condition::kString;
  // A named constant is usually a switch, set so on purpose.
  if (node->any([](const Node& part) { return part.is(kName); })) return Condition::kVaries;
  const std::optional<bool> truth = truth_of(evaluate_as_chosen(state_, *node, nullptr));
  return !truth ? Condition::kVaries : *truth ? Condition::kTrue : Condition::kFalse;
}

}  // namespace assertcat::python
