#include "project/checkout/concerns.h"

#include <array>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "project/compose/compose.h"
#include "support/text.h"

namespace assertcat {
namespace {

std::string without_comments(llvm::StringRef text) {
  std::string kept;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.ltrim().starts_with("#")) kept += line.lower() + '\n';
  }
  std::erase(kept, '\0');  // of UTF-16
  return kept;
}

}  // namespace

// The name of the repository itself says nothing of one file in it.
bool Concerns::has_it_in_its_path(llvm::StringRef path) const {
  return file_name_of(checkout_.folder) == "antithesis" ||
         (is_within(path, top_) && path.substr(top_.size()).contains_insensitive("antithesis"));
}

Concern Concerns::concern_of(const std::string& path) {
  const auto [known, is_new] = concerns_.try_emplace(path, Concern::kMadeForIt);
  if (!is_new || is_named(path) || has_it_in_its_path(path)) return known->second;
  const ErrorOr<std::string> bytes = listing_.read(path);
  const std::string text = without_comments(bytes ? *bytes : "");
  for (const std::string_view sign :
       {"/opt/antithesis", "voidstar", "antithesis-go-", "assertcat", "antithesis_"}) {
    if (contains(text, sign)) return known->second;
  }
  const bool names_it = contains(text, "antithesis") || installs_it_from_a_file(path, text);
  return known->second = names_it ? Concern::kNamesIt : Concern::kNone;
}

// By the nearest list of Python packages of each name, since the context is not known yet.
bool Concerns::installs_it_from_a_file(const std::string& path, llvm::StringRef text) {
  if (compose::has_yaml_ending(path) ||
      llvm::none_of(std::array{"pip", "uv sync", "poetry install"},
                    [&](const char* tool) { return text.contains(tool); })) {
    return false;
  }
  llvm::SmallVector<llvm::StringRef> names;
  llvm::SplitString(text, names, " \t\r\n\"=,");
  llvm::erase_if(names, [](llvm::StringRef name) {
    return !name.ends_with(".txt") && !name.ends_with("pyproject.toml");
  });
  names.append({"requirements.txt", "pyproject.toml"});
  return llvm::any_of(names, [&](llvm::StringRef name) {
    for (std::string_view folder = parent_of(path); is_within(folder, top_) && folder.size() > 1;
         folder = parent_of(folder)) {
      const ErrorOr<std::string> list = listing_.read(join_path(folder, name.ltrim('/')));
      if (list)
        return llvm::Regex("(^|[\"'])antithesis([^a-z_/-]|$)", llvm::Regex::Newline)
            .match(without_comments(*list));
    }
    return false;
  });
}

}  // namespace assertcat
