#include "languages/bytecode/recorder.h"

#include <algorithm>

#include <fmt/core.h>

namespace assertcat::bytecode {

std::string Origin::describe() const {
  std::string text = class_name + (class_name.empty() || function.empty() ? "" : ".") + function;
  if (text.empty()) text = "the top-level statements";
  return source.empty() ? text : fmt::format("{} ({})", text, source);
}

Condition condition_of(const Value& value) {
  const Constant* constant = value.only(Constant::Type::kInteger);
  if (constant == nullptr) return Condition::kVaries;
  return constant->value != 0 ? Condition::kTrue : Condition::kFalse;
}

std::string_view Sdk::assertion_named(std::string_view name) const {
  if (const Assertion* assertion = spellings.find(name)) return spellings.of(*assertion);
  return name == raw_name ? raw_name : "";
}

void Recorder::add_call(const Origin& origin, const Assertion& assertion, const Call& call,
                        TextOf text_of) {
  Form form{sdk_.spellings.of(assertion), assertion.kind, &assertion};
  if (call.arguments.size() <= assertion.message_index()) {
    add_unresolved(origin, form.call, "the call has no message", "build against a released SDK");
    return;
  }
  if (assertion.operands == Operands::kCondition) form.condition = condition_of(call.arguments[0]);
  add_sites(origin, form, call.arguments[assertion.message_index()], text_of);
}

void Recorder::add_raw_call(const Origin& origin, std::string_view assert_type, const Call& call,
                            TextOf text_of) {
  enum Argument { kCondition = 8, kMessage = 9, kHit = 11, kMustHit = 12 };
  const std::string_view name = sdk_.raw_name;
  const Condition must_hit = call.arguments.size() > kMustHit
                                 ? condition_of(call.arguments[kMustHit])
                                 : Condition::kVaries;
  const std::optional<RawForm> raw = raw_form(assert_type, must_hit == Condition::kTrue);
  if (!raw || must_hit == Condition::kVaries) {
    return add_unresolved(origin, name, "the kind is only known at run time",
                          fmt::format("pass {}, and true or false for mustHit", sdk_.raw_kinds));
  }
  Form form{.call = name, .kind = raw->kind, .left_out = raw->left_out};
  // The condition of a declaration, which is a call without `hit`, means nothing.
  if (assert_type != "reachability" && condition_of(call.arguments[kHit]) == Condition::kTrue) {
    form.condition = condition_of(call.arguments[kCondition]);
  }
  add_sites(origin, form, call.arguments[kMessage], text_of);
}

void Recorder::add_sites(const Origin& origin, const Form& form, const Value& message,
                         TextOf text_of) {
  if (message.too_many) {
    add_unresolved(origin, form.call,
                   fmt::format("the message is one of more than {} strings", kMaxAlternatives),
                   "split the call");
    return;
  }
  // The SDKs throw on a null message, so a path that brings one makes no property.
  std::vector<Constant> texts = message.constants;
  const bool has_null = std::erase(texts, Constant{Constant::Type::kNull}) > 0;
  const auto is_text = [](Constant constant) { return constant.type == Constant::Type::kText; };
  if (texts.empty() || !std::ranges::all_of(texts, is_text)) {
    add_unresolved(origin, form.call,
                   fmt::format("the message is {}",
                               texts.empty() && has_null ? "null" : "only known at run time"),
                   fmt::format("pass a string literal or a {}, and put what varies in the details",
                               sdk_.constant));
    return;
  }
  if (texts.size() > 1 && message.retested) {
    std::vector<PossibleMessage> possible;
    possible.reserve(texts.size());
    for (const Constant text : texts) {
      possible.push_back({text_of(text.value), form.kind});
      budget_.spend_on_results(sizeof(PossibleMessage) + possible.back().message.size());
    }
    std::ranges::sort(possible);
    return add_unresolved(origin, form.call,
                          "a test chooses the message, and another of the same variable may rule "
                          "some out",
                          "give each message its own call", std::move(possible));
  }
  for (const Constant text : texts) {
    Site site{.location = location_of(origin),
              .message = text_of(text.value),
              .kind = form.kind,
              .assertion = form.assertion,
              .call = form.call,

              .function = origin.function,
              .class_name = origin.class_name,
              .source = origin.source,
              .condition = form.condition,
              .left_out = form.left_out};
    budget_.spend_on_results(sizeof(Site) + site.message.size() + site.function.size() +
                             site.class_name.size() + site.source.size());
    catalog_.sites.push_back(std::move(site));
  }
}

void Recorder::add_indirect_use(const Origin& origin, std::string_view call) {
  add_unresolved(origin, call,
                 "the assertion is called through a reference to its method, which hides the "
                 "message",
                 "call it directly, with a string literal");
}

void Recorder::add_unknown_use(const Origin& origin) {
  add_unresolved(origin, "Assert", "the class Assert is used with no assertion's name in sight",
                 "call its assertions directly, with a string literal");
}

void Recorder::add_unresolved(const Origin& origin, std::string_view call, std::string_view why,
                              std::string advice, std::vector<PossibleMessage> possible) {
  const std::string offset = origin.line > 0 ? "" : fmt::format(" at offset {}", origin.offset);
  std::string reason = fmt::format("in {}{}, {}", origin.describe(), offset, why);
  budget_.spend_on_results(sizeof(UnresolvedSite) + reason.size() + advice.size());
  catalog_.unresolved.push_back({.location = location_of(origin),
                                 .call = call,
                                 .reason = std::move(reason),
                                 .advice = std::move(advice),
                                 .class_name = origin.class_name,
                                 .possible = std::move(possible)});
}

void Recorder::add_setup_complete(const Origin& origin) {
  budget_.spend_on_results(sizeof(Observation));
  catalog_.observations.push_back({location_of(origin), Observation::Type::kSetupComplete});
}

void Recorder::add_unreadable(std::string detail) {
  budget_.spend_on_results(sizeof(Observation) + detail.size());
  catalog_.observations.push_back(
      {{.file = file_.path}, Observation::Type::kUnreadable, std::move(detail)});
}

Location Recorder::location_of(const Origin& origin) const {
  return {.file = file_.path, .line = origin.line, .column = origin.column};
}

}  // namespace assertcat::bytecode
