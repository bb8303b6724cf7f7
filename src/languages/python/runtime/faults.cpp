#include <set>

#include <llvm/ADT/STLExtras.h>

#include "languages/python/bounds.h"
#include "languages/python/program/installed.h"
#include "languages/python/program/sdk_names.h"
#include "languages/python/python.h"
#include "languages/python/runtime/new_syntax.h"
#include "languages/python/runtime/sdk_imports.h"
#include "languages/python/syntax/words.h"
#include "languages/python_runtime.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

using llvm::StringRef;
using Type = RuntimeFault::Type;

struct Outcome {
  std::vector<RuntimeFault> faults;
  std::vector<std::string> imported;  // real paths
};

bool is_only_for_type_checkers(const Module& module, int line) {
  for (; line != kNoLine; line = module.lines()[line].parent) {
    const StringRef header = module.text_of_lines(line, line + 1);
    if (header == "if TYPE_CHECKING:" || header == "if typing.TYPE_CHECKING:") return true;
  }
  return false;
}

class ScriptCheck {
 public:
  ScriptCheck(const FileSystem& files, const Script& script, std::string bytes)
      : files_(files),
        script_(script),
        module_(script.source, decode_source(std::move(bytes)), Shortcuts::kOn) {}

  Outcome run(const SdkPlaces& places) {
    if (module_.damage()) return {};
    check_imports(places);
    const auto& pythons = script_.interpreters;
    if (!pythons.empty() &&
        llvm::none_of(pythons, [](const Interpreter& one) { return one.version.empty(); })) {
      check_syntax(*std::ranges::max_element(pythons, {}, &Interpreter::version));
      find_imported_files();
    }
    return std::move(outcome_);
  }

 private:
  void check_imports(const SdkPlaces& places) {
    const Node* first = nullptr;
    for (const Node* import : module_.imports_with(kSdkPackage)) {
      const StringRef module = (*import)[0].text;
      if (module.split('.').first != StringRef(kSdkPackage) ||
          is_only_for_type_checkers(module_, import->line)) {
        continue;
      }
      const std::string_view name = import->children.size() > 1 ? (*import)[1].text : "";
      const bool is_users = !module.contains('.') && !is_among("assertions lifecycle random", name);
      if (first == nullptr && is_released_module(module) && !is_users) first = import;
      if (std::optional<RuntimeFault> fault = judge_import(files_, places, module, name)) {
        fault->location = module_.location_of(*import);
        outcome_.faults.push_back(std::move(*fault));
      }
    }
    const auto& pythons = script_.interpreters;
    if (first == nullptr || pythons.empty() ||
        !llvm::all_of(pythons, std::mem_fn(&Interpreter::lacks_sdk)) || may_find_its_own_way()) {
      return;
    }
    outcome_.faults.push_back({.type = Type::kSdkMissing,
                               .location = module_.location_of(*first),
                               .interpreter = pythons.front()});
  }

  [[nodiscard]] bool may_find_its_own_way() const {
    const auto has = [&](const char* word) { return contains(module_.source().text, word); };
    if (llvm::any_of(std::array{".whl", ".zip", "# /// script"}, has)) return true;
    return !script_.interpreters.front().sdk_elsewhere.empty() &&
           llvm::any_of(std::array{"-packages", "addsitedir", "os.exec", "activate_this"}, has);
  }

  void check_syntax(const Interpreter& python) {
    const std::optional<NewSyntax> syntax = find_new_syntax(module_, python.version);
    if (!syntax) return;
    const Position at = LineIndex(module_.source().text).position_at(syntax->offset);
    outcome_.faults.push_back(
        {.type = Type::kSyntaxTooNew,
         .location = {.file = script_.source.path, .line = at.line, .column = at.column},
         .subject = std::string(syntax->name),
         .needs = syntax->since.getAsString(),
         .interpreter = python});
  }

  void add_imported(const std::string& stem) {
    for (const char* ending : {"/__init__.py", ".py"}) {
      if (const ErrorOr<Resolved> real = resolve(files_, stem + ending)) {
        outcome_.imported.push_back(real->path);
        return;
      }
    }
  }

  // In a package, the folder of a file is not where Python looks for a plain name.
  void find_imported_files() {
    const std::string_view folder = parent_of(script_.source.real_path);
    const bool is_in_package = !module_.source().text.starts_with("#!") &&
                               resolve(files_, join_path(folder, "__init__.py"));
    for (int line = 0; line < std::ssize(module_.lines()); line = module_.lines()[line].after) {
      if (module_.lines()[line].kind != LineKind::kImport) continue;
      for (const Node* import : module_.statement(line).children) {
        if (!import->is(NodeKind::kImport)) continue;
        StringRef name = (*import)[0].text;
        if (name.consume_front(".") != is_in_package || name.starts_with(".")) continue;
        std::string stem(folder);
        for (const StringRef part : llvm::split(name, '.')) {
          if (!part.empty()) add_imported(stem = join_path(stem, part));
        }
        if (import->children.size() > 1) add_imported(join_path(stem, (*import)[1].text));
      }
    }
  }

  const FileSystem& files_;
  const Script& script_;
  Module module_;
  Outcome outcome_;
};

}  // namespace

bool may_import_sdk(std::string_view real_path, std::string_view bytes) {
  if (!real_path.ends_with(".py") &&
      !kLanguage.is_script(bytes.substr(0, FileSystem::kMaxHeadBytes))) {
    return false;
  }
  return contains(bytes, kSdkPackage) && installed_package_of(real_path) != kSdkPackage;
}

std::vector<RuntimeFault> find_runtime_faults(
    const FileSystem& files, std::vector<Script> scripts, const SdkPlaces& places,
    llvm::function_ref<std::string(const std::string&)> shown_path, const Workers& workers) {
  std::set<std::pair<std::string, std::vector<std::string>>> seen;
  const auto is_new = [&](const std::string& path, const std::vector<Interpreter>& pythons) {
    const auto names = llvm::map_range(pythons, std::mem_fn(&Interpreter::name));
    return seen.emplace(path, std::vector<std::string>(names.begin(), names.end())).second;
  };
  std::erase_if(scripts, [&](const Script& script) {
    return !is_new(script.source.real_path, script.interpreters);
  });
  std::vector<RuntimeFault> faults;
  while (!scripts.empty()) {
    std::vector<Outcome> outcomes(scripts.size());
    workers.for_each("Checking Python", scripts.size(), [&](size_t item, unsigned) {
      // The scan has said so of a file that cannot be read.
      if (auto bytes = files.read(scripts[item].source.real_path, kMaxFileBytes)) {
        outcomes[item] = ScriptCheck(files, scripts[item], std::move(*bytes)).run(places);
      }
    });
    std::vector<Script> imported;
    for (auto [script, outcome] : llvm::zip(scripts, outcomes)) {
      std::ranges::move(outcome.faults, std::back_inserter(faults));
      for (const std::string& path : outcome.imported) {
        if (!is_new(path, script.interpreters)) continue;
        if (std::string shown = shown_path(path); !shown.empty()) {
          imported.push_back({{std::move(shown), path}, script.interpreters});
        }
      }
    }
    scripts = std::move(imported);
  }
  return faults;
}

}  // namespace assertcat::python
