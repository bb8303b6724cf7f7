#include "walk/script_names.h"

#include <llvm/ADT/StringSwitch.h>

#include "trees/path.h"

namespace assertcat {

bool may_be_script(std::string_view path) {
  // Every installed Python package has these.
  if (parent_of(path).ends_with(".dist-info")) return false;
  return llvm::StringSwitch<bool>(llvm::StringRef(extension_of(path)).lower())
      .Cases(".pyc", ".pyi", ".pyx", ".so", ".a", ".o", ".rlib", ".mo", ".wasm", ".deb", false)
      .Cases(".c", ".cs", ".go", ".java", ".rs", ".ts", ".pm", ".rb", ".sql", ".proto", false)
      .Cases(".txt", ".md", ".rst", ".html", ".css", ".map", ".log", ".csv", ".dat", ".pdf", false)
      .Cases(".json", ".jsonl", ".toml", ".xml", ".yaml", ".yml", ".cmake", ".lock", ".pem", false)
      .Cases(".gz", ".xz", ".zst", ".zip", ".whl", ".png", ".jpg", ".gif", ".svg", ".ttf", false)
      .Cases(".po", ".pot", ".pxd", ".pxi", ".typed", ".npy", ".npz", ".pkl", ".ini", ".cfg", false)
      .Cases(".f", ".f90", ".kt", ".scala", ".jpeg", ".ico", ".woff", ".woff2", ".rmeta", false)
      .Cases(".mdx", ".snap", ".scss", ".webp", false)
      // Copies that editors and tools leave beside a script never run.
      .Cases(".bak", ".orig", ".rej", ".swp", ".patch", ".diff", false)
      .Default(!path.ends_with('~'));
}

}  // namespace assertcat
