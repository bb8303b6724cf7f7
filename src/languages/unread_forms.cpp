#include "languages/unread_forms.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include "languages/dotnet/dotnet.h"
#include "languages/java/java.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/shebang.h"

namespace assertcat {
namespace {

enum class Comments { kSlashes, kHash };

// Patterns are POSIX extended regular expressions, each matched against one line of code.
struct Form {
  std::string_view endings;  // with spaces between; "#!" stands for a script that is no shell's
  Comments comments;
  std::string_view needle;   // the file holds these bytes,
  std::string_view context;  // and a line that matches this, unless it is empty,
  std::string_view use;      // and one that matches this
  std::string_view description;
  const Language* compiles_to = nullptr;
};

constexpr std::string_view kShell = ".sh .bash .zsh .ksh";
constexpr std::string_view kRecord = "antithesis_assert";
constexpr std::string_view kLog = "ANTITHESIS_(OUTPUT_DIR|SDK_LOCAL_OUTPUT)|fuzz_json_data";
// As a key that is given a value. What reads a log only looks the key up.
constexpr std::string_view kRecordKey =
    R"((^|[{(,])[[:space:]]*[\"'`]*antithesis_assert[\"']*[[:space:]]*(:|=>)|)"
    R"(["']antithesis_assert["']][[:space:]]*=[^=]|json:"antithesis_assert"|)"
    R"((put|set|insert|Add)[[:alpha:]]*\("antithesis_assert")";
constexpr std::string_view kByHand = "it writes assertion records itself, which cannot be read";

constexpr auto kForms = std::to_array<Form>({
    {".java .kt .kts .scala .groovy", Comments::kSlashes, "com.antithesis.sdk",
     R"(com\.antithesis\.sdk\.(Assert|[*_{]))",
     "(^|[^[:alnum:]_])(always|sometimes|reachable|unreachable|rawAssert)[[:alpha:]]* *\\(",
     "it uses the Java SDK's assertions, and its compiled class is not in the catalog",
     &java::kLanguage},
    {".cs .fs", Comments::kSlashes, "Antithesis.SDK", "Antithesis\\.SDK",
     "(^|[^[:alnum:]_])(Always|Sometimes|Reachable|Unreachable|Assert\\.Raw)[[:alpha:]]* *[(<]",
     "it uses the .NET SDK's assertions, and its compiled assembly is not in the catalog",
     &dotnet::kLanguage},
    // With a global using, the file need not name the SDK.
    {".cs", Comments::kSlashes, "Assert.", "",
     "(^|[^[:alnum:]_])Assert\\.(Always|Sometimes|Reachable)[[:alpha:]]* *[(<]",
     "it uses the .NET SDK's assertions, and its compiled assembly is not in the catalog",
     &dotnet::kLanguage},
    {kShell, Comments::kHash, kRecord, "", kRecordKey, kByHand},
    {"#! .py .rb .pl .pm .ex .exs .tcl .jq", Comments::kHash, kRecord, kLog, kRecordKey, kByHand},
    {".go .rs .c .h .cc .cpp .cxx .hh .hpp .java .kt .scala .cs .js .mjs .cjs .ts .php .zig .swift",
     Comments::kSlashes, kRecord, kLog, kRecordKey, kByHand},
});

constexpr std::string_view kSdkItself =
    "/antithesis-sdk-(go|rust|cpp|java|net|python)(@[^/]*|-v?[0-9][^/]*|-main)?/|"
    "/antithesis_sdk(-[0-9][^/]*)?/|/antithesis_sdk(_c)?\\.h$|/com/antithesis/sdk/|"
    "/Antithesis\\.SDK/|/antithesis/(assertions\\.py$|_internal/|catalog/_scanner)";

bool lists(std::string_view endings, std::string_view ending) {
  return llvm::is_contained(llvm::split(endings, ' '), llvm::StringRef(ending));
}

// From 1; 0 if there is none.
int first_line_matching(std::string_view pattern, llvm::StringRef text, Comments comments) {
  const llvm::Regex regex(pattern);
  int number = 0;
  bool is_in_block = false;
  for (llvm::StringRef line : llvm::split(without_bom(text), '\n')) {
    ++number;
    line = line.trim();
    if (comments == Comments::kSlashes && (is_in_block || line.starts_with("/*"))) {
      is_in_block = !line.contains("*/");
      line = line.split("*/").second.ltrim();
    }
    if (line.starts_with(comments == Comments::kSlashes ? "//" : "#")) continue;
    if (regex.match(line) && !line.contains("grep ")) return number;
  }
  return 0;
}

}  // namespace

bool may_have_unread_form(std::string_view path) {
  static const llvm::StringSet<> kEndings = [] {
    llvm::StringSet<> endings;
    for (const Form& form : kForms) {
      for (const llvm::StringRef ending : llvm::split(form.endings, ' ')) endings.insert(ending);
    }
    return endings;
  }();
  return kEndings.contains(extension_of(path));
}

bool is_shell_by_name(std::string_view path) { return lists(kShell, extension_of(path)); }

bool may_mix_in_unread_form(std::string_view text) { return contains(text, kRecord); }

std::optional<UnreadUse> find_unread_use(std::string_view path, std::string_view text) {
  std::string_view ending = extension_of(path);
  if (const auto shebang = parse_shebang(without_bom(text));
      shebang && !may_have_unread_form(path)) {
    ending = shebang->program().ends_with("sh") ? ".sh" : "#!";
  }
  for (const Form& form : kForms) {
    if (!lists(form.endings, ending) || !contains(text, form.needle)) continue;
    if (!form.context.empty() && first_line_matching(form.context, text, form.comments) == 0) {
      continue;
    }
    const int line = first_line_matching(form.use, text, form.comments);
    if (line > 0 && !llvm::Regex(kSdkItself).match(path)) {
      return UnreadUse{line, form.description, form.compiles_to};
    }
  }
  return std::nullopt;
}

}  // namespace assertcat
