#include "python/program/program.h"

#include <algorithm>

#include "fs/path.h"
#include "python/bounds.h"
#include "python/syntax/scopes.h"
#include "python/syntax/words.h"

namespace assertcat::python {
namespace {

// For fewer files, starting threads costs more than it saves.
constexpr size_t kFilesWorthThreads = 32;

constexpr size_t kSearchesBeforeIndex = 32;

// Libraries know nothing of the code that uses them.
bool is_installed_library(const File& file) {
  return contains(file.source.real_path, "/site-packages/") ||
         contains(file.source.real_path, "/dist-packages/");
}

bool loads_by_name(Module& module, std::string_view word) {
  const auto names_it = [&](const Node& node) {
    return node.is(NodeKind::kText) && find_word(node.text, word) != std::string_view::npos;
  };
  for (const char* loader : {"import_module", "__import__"}) {
    for (const Node* node : module.mentions(loader).nodes) {
      if (node->is_child(NodeKind::kCall, 0) && node->parent->any(names_it)) return true;
    }
  }
  return false;
}

}  // namespace

Program::Program(const FileSystem& file_system, std::deque<File>& files, Shortcuts shortcuts,
                 const Workers& workers)
    : file_system_(file_system),
      files_(files),
      shortcuts_(shortcuts),
      workers_(workers),
      finder_(files) {
  for (File& file : files) by_source_[&file.source] = &file;
}

File& Program::file_of(const Module& module) const { return *by_source_.at(&module.file()); }

Module& Program::module_of(File& file) {
  if (!file.module) {
    ErrorOr<std::string> bytes = file_system_.read(file.source.real_path, kMaxFileBytes);
    SourceText source =
        bytes ? decode_source(std::move(*bytes))
              : SourceText{.error = describe_read_error(bytes.getError(), kMaxFileBytes)};
    file.module = std::make_unique<Module>(file.source, std::move(source), shortcuts_);
  }
  return *file.module;
}

void Program::in_parallel(const Files& files, llvm::function_ref<void(File&)> work) {
  const Workers one;
  (files.size() < kFilesWorthThreads ? one : workers_)
      .for_each("Following Python imports", files.size(),
                [&](size_t item, unsigned) { work(*files[item]); });
}

Program::Files Program::imported_by(const Node& import) const {
  Files files;
  const File& importer = file_of(*import.module);
  const std::string submodule = finder_.submodule_named(importer, import);
  for (const std::string& stem :
       finder_.find(importer, submodule.empty() ? import[0].text : submodule)) {
    const bool names_submodule =
        import.children.size() == 2 && finder_.exists(join_path(stem, import[1].text));
    for (const std::string& each : {stem, names_submodule ? join_path(stem, import[1].text) : ""}) {
      if (File* file = each.empty() ? nullptr : finder_.file_at(each)) files.push_back(file);
    }
  }
  return files;
}

bool Program::imports(File& importer, const File& file, std::string_view word) {
  Module& module = module_of(importer);
  // What a damaged file imports cannot be told.
  if (module.damage()) return !is_installed_library(importer) || is_installed_library(file);
  const std::vector<std::string_view> stems = ModuleFinder::stems_of(file);
  const auto leads_to_file = [&](const Node* import) {
    if (llvm::is_contained(imported_by(*import), &file)) return true;
    // `import a.b` also gives a, and whatever else of it has been loaded; so does `from . import
    // a`.
    for (const std::string& stem : finder_.find(importer, (*import)[0].text)) {
      std::string_view package = stem;
      const std::string member = join_path(stem, import->last().text);
      const bool is_from = import->children.size() == 2;
      for (size_t dots = is_from ? 0 : std::ranges::count((*import)[0].text, '.'); dots > 0;
           --dots) {
        package = parent_of(package);
      }
      const auto lies_in_it = [&](auto each) {
        return is_within(each, is_from ? member : package);
      };
      if (std::ranges::any_of(stems, lies_in_it)) return true;
    }
    return false;
  };
  const bool may_be_relative = file_name_of(file.source.real_path) == "__init__.py";
  return std::ranges::any_of(module.imports_with(may_be_relative ? "import" : word),
                             leads_to_file) ||
         loads_by_name(module, word);
}

const Program::Files& Program::named_by(std::string_view word) {
  if (by_import_word_.empty()) {
    for (File& file : files_) {
      for (const uint32_t hash : file.glance.import_words) by_import_word_[hash].push_back(&file);
    }
  }
  return by_import_word_[hash_word(word)];
}

void Program::add_importers_of(File& file, FileSet& files) {
  for (const std::string_view word : finder_.names_of(file)) {
    Files candidates;
    llvm::copy_if(named_by(word), std::back_inserter(candidates),
                  [&](File* each) { return !files.contains(each); });
    Files unread;
    llvm::copy_if(candidates, std::back_inserter(unread),
                  [](const File* each) { return !each->module; });
    in_parallel(unread, [&](File& each) { (void)module_of(each).imports_with(word); });
    for (File* candidate : candidates) {
      const auto [known, is_new] = imports_.try_emplace({candidate, &file, hash_word(word)});
      if (is_new) known->second = imports(*candidate, file, word);
      if (known->second) files.insert(candidate);
    }
  }
}

Program::Files Program::files_within(Reach reach, File& home) {
  FileSet files;
  files.insert(&home);
  if (reach == Reach::kDirectImporters) {
    for (const std::string_view word : finder_.names_of(home)) {
      files.insert(named_by(word).begin(), named_by(word).end());
    }
    return files.takeVector();
  }
  for (size_t next = 0; next < files.size(); ++next) add_importers_of(*files[next], files);
  for (File& file : files_) {
    if (reach == Reach::kProject && file.in_catalog && !is_installed_library(file))
      files.insert(&file);
  }
  return files.takeVector();
}

// Searching each file for each name would be quadratic in a program with many constants.
Program::Files Program::files_with(std::string_view name, Circle& circle) {
  std::erase_if(circle.unindexed,
                [](const File* file) { return file->searches > kSearchesBeforeIndex; });
  Files due;
  for (File* file : circle.unindexed) {
    const bool can_be_indexed =
        file->module && !file->module->damage() && shortcuts_ == Shortcuts::kOn;
    if (can_be_indexed && ++file->searches > kSearchesBeforeIndex) due.push_back(file);
  }
  in_parallel(due, [](File& file) { (void)file.module->word_index(); });
  for (File* file : due) {
    for (const auto& [hash, line] : file->module->word_index()) {
      if (auto& files = by_word_[hash]; files.empty() || files.back() != file)
        files.push_back(file);
    }
  }

  FileSet files(circle.unindexed.begin(), circle.unindexed.end());
  if (const auto indexed = by_word_.find(hash_word(name)); indexed != by_word_.end()) {
    for (File* file : indexed->second) {
      if (circle.members.contains(file)) files.insert(file);
    }
  }
  return files.takeVector();
}

std::vector<Module*> Program::modules_mentioning(std::string_view name, Module& home, Reach reach) {
  const auto [entry, is_new] = circles_.try_emplace({reach, &file_of(home)});
  Circle& circle = entry->second;
  if (is_new) {
    circle.unindexed = files_within(reach, file_of(home));
    circle.members.insert(circle.unindexed.begin(), circle.unindexed.end());
  }
  const Files files = files_with(name, circle);
  in_parallel(files, [&](File& file) { (void)module_of(file).mentions(name); });
  std::vector<Module*> modules;
  for (const File* file : files) {
    Module& module = *file->module;
    const Mentions& mentions = module.mentions(name);
    if (!mentions.nodes.empty() || !mentions.unparsed.empty()) modules.push_back(&module);
    const std::string& text = module.source().text;
    if (module.damage() && file->in_catalog && reach == Reach::kImporters && name != "getattr" &&
        (looks_like_utf16(text) || find_word(text, name) != std::string::npos)) {
      damage_.insert(*module.damage());
    }
  }
  std::ranges::sort(modules, {},
                    [](const Module* each) -> auto& { return each->file().real_path; });
  return modules;
}

std::vector<const Node*> Program::attribute_stores(std::string_view name, Module& home,
                                                   Reach reach) {
  std::vector<const Node*> stores;
  for (Module* module : modules_mentioning(name, home, reach)) {
    for (const Node* node : module->mentions(name).nodes) {
      if (node->is(NodeKind::kAttribute) && binder_of(*node) != nullptr) stores.push_back(node);
    }
  }
  return stores;
}

}  // namespace assertcat::python
