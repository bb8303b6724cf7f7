#include "languages/unread_forms.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include "languages/dotnet/dotnet.h"
#include "languages/java/java.h"
#include "languages/registry.h"
#include "languages/zipapp.h"
#include "source/source_text.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/shebang.h"

namespace assertcat {
namespace {

enum class Comments { kSlashes, kHash, kSemicolon, kDashes, kApostrophe, kParenthesis, kPercent };
constexpr auto kCommentStarts =
    std::to_array<std::string_view>({"//", "#", ";", "--", "'", "(*", "%"});

// Patterns are POSIX extended regular expressions, each matched against one line of code. The
// needle is part of every match of `use` if it is kRecord, and else of every match of `context`.
struct Form {
  // With spaces between. A language's name stands for its endings, and "#!" for a script that is no
  // shell's.
  std::string_view endings;
  Comments comments;
  std::string_view needle;   // the file holds these bytes,
  std::string_view context;  // and a line that matches this, unless it is empty,
  std::string_view use;      // and one that matches this
  std::string_view description;
  const Language* compiles_to = nullptr;
};

constexpr std::string_view kShell = ".sh .bash .zsh .ksh";
constexpr llvm::StringLiteral kZipapp = ".pyz";
constexpr std::string_view kRecord = "antithesis_assert";
constexpr std::string_view kLog =
    "ANTITHESIS_(OUTPUT_DIR|SDK_LOCAL_OUTPUT)|fuzz_json_data|sdk\\.jsonl";
// A script may get the log's path from another file.
constexpr std::string_view kLogOrWrite =
    "ANTITHESIS_(OUTPUT_DIR|SDK_LOCAL_OUTPUT)|fuzz_json_data|sdk\\.jsonl|"
    "write|dump|encode|to_json|spit ";
// As a key that is given a value. What reads a log only looks the key up.
constexpr std::string_view kRecordKey =
    R"((^|[{(,])[[:space:]]*[\"'`:]*antithesis_assert[\"']*[[:space:]]*(:|=>)|)"
    R"(["']antithesis_assert["']][[:space:]]*=[^=]|json:"antithesis_assert"|)"
    R"([{(,] *antithesis_assert *=[^=]|^antithesis_assert=(dict|\{)|)"
    R"(\.antithesis_assert[[:alnum:]_.]* *[+|]?=[^=]|\{[":]antithesis_assert"? [{(]|)"
    R"((put|set|insert|Add)[[:alpha:]]*\("antithesis_assert")";
// What is searched for is not written: grep's patterns, an address of sed or awk, a Python `case`.
constexpr std::string_view kSearch =
    R"((^|[^[:alnum:]_])([efz]?grep|rg)( +(-[^ ]+|[0-9]+))* +('[^']*'|"([^"\]|\\.)*"))"
    R"(( +-e +'[^']*')*|)"
    R"((^|[^[:alnum:]_])(sed|g?awk)( +-[^ ]+)* +['"]s?/([^/\]|\\.)*/|^case +\{[^:]*:)";
// Where an object is no literal of the language's: `"antithesis_assert" .= object [...]`.
constexpr std::string_view kRecordName = R"(["']antithesis_assert\\?["'])";
constexpr std::string_view kCamelCall =
    "(^|[^[:alnum:]_])(always|sometimes|reachable|unreachable|rawAssert)[[:alpha:]]* *\\(";
constexpr std::string_view kPascalCall =
    "(^|[^[:alnum:]_])(Always|Sometimes|Reachable|Unreachable|Assert\\.Raw)[[:alpha:]]* *[(<]";
constexpr std::string_view kPythonImport =
    R"((from|import) +antithesis(\.assertions| +import.*assertions))";
constexpr std::string_view kPythonCall =
    R"((^|[^[:alnum:]_])(always|sometimes|reachable|unreachable|assert_raw)[[:alpha:]_]*\(|)"
    R"(antithesis\.assertions +import .* as )";
constexpr std::string_view kNoClass =
    "it uses the Java SDK's assertions, and its compiled class is not in the catalog";
constexpr std::string_view kNoAssembly =
    "it uses the .NET SDK's assertions, and its compiled assembly is not in the catalog";
constexpr std::string_view kByHand = "it writes assertion records itself, which cannot be read";

constexpr auto kForms = std::to_array<Form>({
    {".java .kt .kts .scala .groovy", Comments::kSlashes, "com.antithesis.sdk",
     R"(com\.antithesis\.sdk\.(Assert|[*_{]))", kCamelCall, kNoClass, &java::kLanguage},
    {".clj .cljc", Comments::kSemicolon, "com.antithesis.sdk", "",
     "Assert/(always|sometimes|reachable|unreachable|rawAssert)", kNoClass, &java::kLanguage},
    {".cs .fs", Comments::kSlashes, "Antithesis.SDK", "Antithesis\\.SDK", kPascalCall, kNoAssembly,
     &dotnet::kLanguage},
    {".vb", Comments::kApostrophe, "Antithesis.SDK", "Antithesis\\.SDK", kPascalCall, kNoAssembly,
     &dotnet::kLanguage},
    // With a global using, the file need not name the SDK.
    {".cs", Comments::kSlashes, "Assert.", "",
     "(^|[^[:alnum:]_])Assert\\.(Always|Sometimes|Reachable|Unreachable)[[:alpha:]]* *[(<]",
     kNoAssembly, &dotnet::kLanguage},
    {kShell, Comments::kHash, "antithesis", kPythonImport, kPythonCall,
     "it uses the Python SDK's assertions, and Python inside a shell script is not read"},
    {".pyx .pxi", Comments::kHash, "antithesis", kPythonImport, kPythonCall,
     "it uses the Python SDK's assertions, and Cython is not read"},
    {".cu .cuh .hip .m .mm", Comments::kSlashes, "antithesis", "",
     "(^|[^[:alnum:]_])(ANTITHESIS_)?(ALWAYS|SOMETIMES|REACHABLE|UNREACHABLE)"
     "(_(OR|SOME|ALL|GREATER|LESS)[[:upper:]_]*)? *\\(",
     "it uses the C or C++ SDK's assertions, and CUDA and Objective-C are not read"},
    // The `always` of @antithesishq/bombadil is no assertion.
    {".ts .tsx .mts .cts", Comments::kSlashes, "antithesis",
     R"((from|require|import)[ (]*["'][^"']*antithesis([^h]|hq/[^b]))", kCamelCall,
     "it uses an SDK's assertions, and TypeScript is not read"},
    {kShell, Comments::kHash, kRecord, "", kRecordKey, kByHand},
    {"#! python .pyx .rb .pl .pm .ex .exs .tcl .jq .jl .nim .cr", Comments::kHash, kRecord,
     kLogOrWrite, kRecordKey, kByHand},
    {".yaml .yml", Comments::kHash, kRecord, kLog, kRecordKey, kByHand},
    {".lua", Comments::kDashes, kRecord, kLogOrWrite, kRecordKey, kByHand},
    {".hs", Comments::kDashes, kRecord, kLog, kRecordName, kByHand},
    {".ml", Comments::kParenthesis, kRecord, kLog, kRecordName, kByHand},
    {".erl", Comments::kPercent, kRecord, kLog, kRecordName, kByHand},
    {".clj .cljc", Comments::kSemicolon, kRecord, kLogOrWrite, kRecordKey, kByHand},
    {".vb", Comments::kApostrophe, kRecord, kLog, kRecordKey, kByHand},
    {"c cpp .cu .cuh .hip .m .mm .go .rs .java .kt .scala .groovy .cs .fs .js .mjs .cjs .ts .tsx "
     ".mts .cts .php .zig .swift .dart",
     Comments::kSlashes, kRecord, kLog, kRecordKey, kByHand},
});

constexpr std::string_view kSdkItself =
    "/antithesis-sdk-(go|rust|cpp|java|net|python)(@[^/]*|-v?[0-9][^/]*|-main)?/|"
    "/antithesis_sdk(-[0-9][^/]*)?/|/antithesis_sdk(_c)?\\.h$|/com/antithesis/sdk/|"
    "/precept(-[^/]*)?/([^/]+/)?src/dispatch/antithesis\\.rs$|"
    "/Antithesis\\.SDK/|/antithesis/(assertions\\.py$|_internal/|catalog/_scanner)";

bool lists(std::string_view endings, std::string_view ending) {
  return llvm::is_contained(llvm::split(endings, ' '), llvm::StringRef(ending));
}

std::string without_searches(llvm::StringRef line) {
  constexpr size_t kMaxBytes = 4096;  // finding where a match lies is not linear
  std::string rest;
  const llvm::Regex search(kSearch);
  for (llvm::SmallVector<llvm::StringRef> found;
       line.size() < kMaxBytes && search.match(line, &found);) {
    rest.append(line.begin(), found[0].begin());
    line = line.drop_front(found[0].end() - line.begin());
  }
  return rest + line.str();
}

// From 1; 0 if there is none. Every match holds `needle`, which spares most lines the slow matcher.
int first_line_matching(std::string_view pattern, llvm::StringRef text, Comments comments,
                        std::string_view needle = {}) {
  const llvm::Regex regex(pattern);
  int number = 0;
  bool is_in_block = false;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    line = line.trim();
    if (comments == Comments::kSlashes && (is_in_block || line.starts_with("/*"))) {
      is_in_block = !line.contains("*/");
      line = line.split("*/").second.ltrim();
    }
    if (line.starts_with(kCommentStarts[static_cast<size_t>(comments)])) continue;
    if (!line.contains(needle)) continue;
    if (regex.match(line) && regex.match(without_searches(line))) return number;
  }
  return 0;
}

int line_of_use(const Form& form, std::string_view text) {
  if (form.needle == kRecord) {
    const int line = first_line_matching(form.use, text, form.comments, kRecord);
    if (line == 0 || form.context.empty()) return line;
    return first_line_matching(form.context, text, form.comments) > 0 ? line : 0;
  }
  const bool has_context = form.context.empty() ||
                           first_line_matching(form.context, text, form.comments, form.needle) > 0;
  return has_context ? first_line_matching(form.use, text, form.comments) : 0;
}

}  // namespace

bool may_have_unread_form(std::string_view path) {
  static const llvm::StringSet<> kEndings = [] {
    llvm::StringSet<> endings = {kZipapp};
    for (const Form& form : kForms) {
      for (const llvm::StringRef ending : llvm::split(form.endings, ' ')) endings.insert(ending);
    }
    return endings;
  }();
  return kEndings.contains(extension_of(path));
}

bool is_shell_by_name(std::string_view path) { return lists(kShell, extension_of(path)); }

bool may_mix_in_unread_form(std::string_view text) {
  return contains(text, kRecord) || starts_as_zipapp(text);
}

bool lies_in_its_package(std::string_view source) { return source.ends_with(".java"); }

std::optional<UnreadUse> find_unread_use(std::string_view path, std::string_view text) {
  std::string_view ending = extension_of(path);
  if (kZipapp == llvm::StringRef(ending) || starts_as_zipapp(text)) {
    if (!zipapp_may_assert(text)) return std::nullopt;
    return UnreadUse{0, "it may use the Python SDK's assertions, and a zipapp is not read"};
  }
  const Language* language = language_by_name(path);
  if (const auto shebang = parse_shebang(without_bom(text));
      shebang && language == nullptr && !may_have_unread_form(path)) {
    ending = shebang->program().ends_with("sh") ? ".sh" : "#!";
  }
  for (const Form& form : kForms) {
    const bool is_listed =
        lists(form.endings, ending) || (language != nullptr && lists(form.endings, language->name));
    if (!is_listed || !contains(text, form.needle)) continue;
    const int line = line_of_use(form, normalize_source(std::string(text)).text);
    if (line > 0 && !llvm::Regex(kSdkItself).match(path)) {
      return UnreadUse{line, form.description, form.compiles_to};
    }
  }
  return std::nullopt;
}

}  // namespace assertcat
