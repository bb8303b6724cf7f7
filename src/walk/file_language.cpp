#include "walk/file_language.h"

#include <llvm/ADT/StringSwitch.h>

#include "support/text.h"
#include "trees/path.h"
#include "trees/shebang.h"

namespace assertcat {
namespace {

std::string ending_of(std::string_view path) { return llvm::StringRef(extension_of(path)).lower(); }

}  // namespace

std::optional<Language> language_by_name(std::string_view path) {
  // Only in ".C" does the case say anything.
  if (path.ends_with(".C")) return Language::kCpp;
  return llvm::StringSwitch<std::optional<Language>>(ending_of(path))
      .Cases(".py", ".pyw", Language::kPython)
      .Cases(".cc", ".cpp", ".cxx", ".c++", ".cp", ".cppm", ".ixx", Language::kCpp)
      .Cases(".h", ".hh", ".hpp", ".hxx", ".h++", Language::kCpp)
      .Cases(".ipp", ".inc", ".inl", ".tpp", ".tcc", ".txx", Language::kCpp)
      .Cases(".jar", ".war", ".class", Language::kJava)
      .Cases(".dll", ".exe", Language::kDotnet)
      .Cases(".js", ".mjs", ".cjs", Language::kJavaScript)
      .Default(std::nullopt);
}

bool may_be_script(std::string_view path) {
  // Every installed Python package has these.
  if (parent_of(path).ends_with(".dist-info")) return false;
  return llvm::StringSwitch<bool>(ending_of(path))
      .Cases(".pyc", ".pyi", ".pyx", ".so", ".a", ".o", ".rlib", ".mo", ".wasm", ".deb", false)
      .Cases(".c", ".cs", ".go", ".java", ".rs", ".ts", ".pm", ".rb", ".sql", ".proto", false)
      .Cases(".txt", ".md", ".rst", ".html", ".css", ".map", ".log", ".csv", ".dat", ".pdf", false)
      .Cases(".json", ".jsonl", ".toml", ".xml", ".yaml", ".yml", ".cmake", ".lock", ".pem", false)
      .Cases(".gz", ".xz", ".zst", ".zip", ".whl", ".png", ".jpg", ".gif", ".svg", ".ttf", false)
      .Cases(".po", ".pot", ".pxd", ".pxi", ".typed", ".npy", ".npz", ".pkl", ".ini", ".cfg", false)
      .Cases(".f", ".f90", ".kt", ".scala", ".jpeg", ".ico", ".woff", ".woff2", ".rmeta", false)
      // Copies that editors and tools leave beside a script never run.
      .Cases(".bak", ".orig", ".rej", ".swp", ".patch", ".diff", false)
      .Default(!path.ends_with('~'));
}

bool is_python_script(std::string_view head) {
  std::string line(without_bom(head));
  if (line.starts_with("#\\!")) line.erase(1, 1);
  const std::optional<Shebang> shebang = parse_shebang(line);
  return shebang && shebang->runs_python();
}

}  // namespace assertcat
