#include "languages/registry.h"

#include <array>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "languages/cpp/cpp.h"
#include "languages/dotnet/dotnet.h"
#include "languages/go/go.h"
#include "languages/java/java.h"
#include "languages/python/python.h"
#include "languages/rust/rust.h"
#include "trees/path.h"

namespace assertcat {
namespace {

// The platform catalogs it, and we say that we did not.
const Language kJavaScript{.name = "javascript",
                           .title = "JavaScript",
                           .endings = ".js .mjs .cjs",
                           .form = Language::Form::kInterpreted,
                           .declarer = Language::Declarer::kPlatform,
                           .spellings = Spellings(Spellings::Case::kCamel)};

constexpr std::array kLanguages = {
    &python::kLanguage, &cpp::kLanguage,  &cpp::kCLanguage,   &go::kLanguage,
    &rust::kLanguage,   &java::kLanguage, &dotnet::kLanguage, &kJavaScript,
};

}  // namespace

std::span<const Language* const> all_languages() { return kLanguages; }

const Language* language_by_name(std::string_view path) {
  static const llvm::StringMap<const Language*> kByEnding = [] {
    llvm::StringMap<const Language*> table;
    for (const Language* language : kLanguages) {
      for (const llvm::StringRef ending : llvm::split(language->endings, ' '))
        table[ending] = language;
    }
    return table;
  }();
  const llvm::StringRef ending = extension_of(path);
  const Language* exact = kByEnding.lookup(ending);
  return exact != nullptr || llvm::none_of(ending, llvm::isUpper)
             ? exact
             : kByEnding.lookup(ending.lower());
}

const Language* language_of_script(std::string_view head) {
  for (const Language* language : kLanguages) {
    if (language->is_script != nullptr && language->is_script(head)) return language;
  }
  return nullptr;
}

}  // namespace assertcat
