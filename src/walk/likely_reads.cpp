#include "walk/likely_reads.h"

#include <llvm/ADT/StringSwitch.h>

#include "languages/registry.h"
#include "languages/unread_forms.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat {
namespace {

// No front end reads more.
constexpr uint64_t kMaxTextBytes = uint64_t{128} << 20;
constexpr uint64_t kMaxCompiledBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxProgramBytes = uint64_t{4} << 30;

bool is_read_by_name(std::string_view path) {
  return llvm::StringSwitch<bool>(file_name_of(path))
      .Cases("passwd", "group", "METADATA", "PKG-INFO", true)
      .Cases("compile_commands.json", "assertion_catalog.json", true)
      .Cases("go.mod", "go.work", "modules.txt", true)
      .Cases("Cargo.toml", "Cargo.lock", "config.toml", true)
      .Default(path.ends_with(".def") || path.ends_with(".rsp") ||
               path.ends_with("/.cargo/config"));
}

// A toolchain's own sources and its downloads, which a build stage is full of.
bool is_in_toolchain(std::string_view path) {
  return is_within(path, "/usr/local/go") || contains(path, "/go/pkg/mod/") ||
         contains(path, "cargo/registry/") || contains(path, "rustup/toolchains/");
}

}  // namespace

bool is_likely_read(std::string_view path, std::string_view head, uint64_t size) {
  const Language* language = language_by_name(path);
  if (language != nullptr && language->form == Language::Form::kCompiled)
    return size <= kMaxCompiledBytes;
  if (size > kMaxTextBytes) return false;
  if (language != nullptr && language->form == Language::Form::kBuilt)
    return !is_in_toolchain(path);
  if (language != nullptr && !language->is_read()) return !contains(path, "/node_modules/");
  return language != nullptr || may_have_unread_form(path) || is_read_by_name(path) ||
         without_bom(head).starts_with("#!") || language_of_script(head) != nullptr ||
         is_within(path, kDefaultTemplates) ||
         (contains(path, "/include/") && head.find('\0') == std::string_view::npos);
}

bool is_likely_audited(std::string_view path, std::string_view head, uint64_t size) {
  if (head.starts_with("\177ELF")) {
    // Only dlopen() or a linker asks for these.
    const bool is_never_needed = contains(path, ".cpython-") || path.ends_with(".abi3.so") ||
                                 path.ends_with(".o") || path.ends_with(".node") ||
                                 contains(path, "/gconv/") || is_within(path, "/usr/lib/debug");
    return !is_never_needed && size <= kMaxProgramBytes;
  }
  return is_likely_read(path, head, size) ||
         (size <= kMaxTextBytes &&
          (path.starts_with("/etc/ld") || path.ends_with(".pth") || path.ends_with("/pyvenv.cfg")));
}

}  // namespace assertcat
