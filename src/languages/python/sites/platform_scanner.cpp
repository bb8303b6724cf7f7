#include "languages/python/sites/platform_scanner.h"

#include "languages/python/python.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

constexpr std::string_view kModuleName = "assertions";

std::string_view last_part(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

}  // namespace

std::string_view PlatformScanner::recognize(const Node& callee) {
  const auto [entry, is_new] = imports_.try_emplace(callee.module);
  if (is_new) entry->second = callee.module->imports_with(kModuleName);
  if (!callee.is(kName) && !callee.is(kAttribute)) return {};
  const Node* object = callee.is(kAttribute) ? &callee[0] : nullptr;
  while (object != nullptr && object->is(kCall)) object = object->children.front();

  std::string_view function;
  bool knows_module = object == nullptr;
  for (const Node* import : entry->second) {
    if (import->begin > callee.begin) break;
    const std::string_view source = (*import)[0].text;
    const std::string_view member = import->children.size() == 2 ? (*import)[1].text : "";
    std::string_view module_name;
    if (last_part(source) != kModuleName) {
      if (member == kModuleName) module_name = kModuleName;
    } else if (member.empty()) {
      module_name = import->style == Style::kAliased ? import->text : kModuleName;
    } else {
      module_name = llvm::StringRef(source).ltrim('.');
      if (member == "*" || import->text == callee.text)
        function = member == "*" ? callee.text : member;
    }
    knows_module = knows_module || (!module_name.empty() && module_name == object->text);
  }
  if (!knows_module) return {};
  return function.empty() && object != nullptr ? callee.text : function;
}

std::string_view PlatformScanner::miss(const Node& call, const Site& site,
                                       bool is_through_wrapper) {
  const SourceText& source = call.module->source();
  if (source.had_bom) return "the file starts with a byte order mark";
  if (!source.was_utf8) return "the file is not UTF-8";
  if (site.assertion == nullptr) return "it is a call of assert_raw";
  const Assertion* seen = kLanguage.spellings.find(recognize(call[0]));
  if (seen == nullptr || seen->kind != site.kind) {
    return is_through_wrapper ? "the message goes through a wrapper"
                              : "the function is not called by a name that an import of "
                                "antithesis.assertions gives above it";
  }
  std::vector<const Node*> positional;
  for (const Node* argument : call.children.drop_front()) {
    if (!argument->is(kKeyword) && !argument->is(kDoubleStarred)) positional.push_back(argument);
  }
  if (seen->message_index() >= positional.size()) {
    return call.find_child(kStarred) != nullptr ? "the arguments are unpacked"
                                                : "the message is passed by keyword";
  }
  const Node& message = *positional[seen->message_index()];
  if (message.style == Style::kFormatted) return "the message is an f-string";
  return message.literal() == site.message ? "" : "the message is not a string literal";
}

}  // namespace assertcat::python
