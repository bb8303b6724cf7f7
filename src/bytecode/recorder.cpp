#include "bytecode/recorder.h"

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

void Recorder::add_call(const Origin& origin, const Assertion& assertion, const Call& call,
                        TextOf text_of) {
  Form form{assertion.name_in(file_.language), assertion.kind, &assertion};
  if (call.arguments.size() <= assertion.message_index()) {
    add_unresolved(origin, form.call, "the call has no message; build against a released SDK");
    return;
  }
  if (assertion.operands == Operands::kCondition) form.condition = condition_of(call.arguments[0]);
  add_sites(origin, form, call.arguments[assertion.message_index()], text_of);
}

void Recorder::add_sites(const Origin& origin, const Form& form, const Value& message,
                         TextOf text_of) {
  if (message.too_many) {
    add_unresolved(origin, form.call,
                   fmt::format("the message is one of more than {} strings; split the call",
                               kMaxAlternatives));
    return;
  }
  // The SDKs throw on a null message, so a path that brings one makes no property.
  std::vector<Constant> texts = message.constants;
  const bool has_null = std::erase(texts, Constant{Constant::Type::kNull}) > 0;
  const auto is_text = [](Constant constant) { return constant.type == Constant::Type::kText; };
  if (texts.empty() || !std::ranges::all_of(texts, is_text)) {
    add_unresolved(
        origin, form.call,
        fmt::format("the message is {}; pass a string literal or a {}, and put what varies in the "
                    "details",
                    texts.empty() && has_null ? "null" : "only known at run time",
                    file_.language == Language::kJava ? "constant" : "const field"));
    return;
  }
  for (const Constant text : texts) {
    Site site{.location = location_of(origin),
              .message = text_of(text.value),
              .kind = form.kind,
              .assertion = form.assertion,
              .call = form.call,
              .language = file_.language,
              .function = origin.function,
              .class_name = origin.class_name,
              .source = origin.source,
              .condition = form.condition};
    budget_.spend_on_results(sizeof(Site) + site.message.size() + site.function.size() +
                             site.class_name.size() + site.source.size());
    catalog_.sites.push_back(std::move(site));
  }
}

void Recorder::add_indirect_use(const Origin& origin, std::string_view call) {
  add_unresolved(origin, call,
                 "the assertion is called through a reference to its method, which hides the "
                 "message; call it directly, with a string literal");
}

void Recorder::add_unresolved(const Origin& origin, std::string_view call, std::string_view why) {
  const std::string offset = origin.line > 0 ? "" : fmt::format(" at offset {}", origin.offset);
  std::string reason = fmt::format("in {}{}, {}", origin.describe(), offset, why);
  budget_.spend_on_results(sizeof(UnresolvedSite) + reason.size());
  catalog_.unresolved.push_back({location_of(origin), call, file_.language, std::move(reason)});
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
