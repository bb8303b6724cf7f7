#include "walk/likely_reads.h"

#include <llvm/ADT/StringSwitch.h>

#include "support/text.h"
#include "trees/path.h"
#include "walk/file_language.h"
#include "walk/unread_forms.h"

namespace assertcat {
namespace {

// No front end reads more.
constexpr uint64_t kMaxTextBytes = uint64_t{128} << 20;
constexpr uint64_t kMaxCompiledBytes = uint64_t{1} << 30;

bool is_read_by_name(std::string_view path) {
  return llvm::StringSwitch<bool>(file_name_of(path))
      .Cases("passwd", "group", "METADATA", "PKG-INFO", true)
      .Cases("compile_commands.json", "assertion_catalog.json", true)
      .Default(path.ends_with(".def") || path.ends_with(".rsp"));
}

}  // namespace

bool is_likely_read(std::string_view path, std::string_view head, uint64_t size) {
  const std::optional<Language> language = language_by_name(path);
  if (language == Language::kJava || language == Language::kDotnet) {
    return size <= kMaxCompiledBytes;
  }
  if (size > kMaxTextBytes) return false;
  if (language == Language::kJavaScript) return !contains(path, "/node_modules/");
  return language || may_have_unread_form(path) || is_read_by_name(path) ||
         without_bom(head).starts_with("#!") || is_python_script(head) ||
         is_within(path, kDefaultTemplates) ||
         (contains(path, "/include/") && head.find('\0') == std::string_view::npos);
}

}  // namespace assertcat
