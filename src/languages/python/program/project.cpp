#include "languages/python/program/project.h"

#include <algorithm>

#include <llvm/ADT/SetVector.h>

#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

// For fewer files, starting threads costs more than it saves.
constexpr size_t kFilesWorthThreads = 8;

const SourceText& text_of(const File& file) {
  return file.module ? file.module->source() : *file.text;
}

void for_each_file(const Workers& workers, size_t count,
                   llvm::function_ref<void(size_t, unsigned)> work) {
  if (count >= kFilesWorthThreads) return workers.for_each("Following Python names", count, work);
  for (size_t item = 0; item < count; ++item) work(item, 0);
}

}  // namespace

Project::Project(const FileSystem& file_system, std::deque<File>& files, Shortcuts shortcuts,
                 const Workers& workers, Catalog& catalog)
    : shortcuts_(shortcuts),
      file_system_(&file_system),
      workers_(&workers),
      catalog_(&catalog),
      finder_(files) {
  for (File& file : files) {
    if (!finder_.is_in_sdk(file.source.real_path)) files_.push_back(&file);
    by_source_[&file.source] = &file;
  }
  std::ranges::sort(files_, {}, [](const File* file) -> auto& { return file->source.real_path; });
}

std::error_code Project::read_text(File& file) const {
  if (file.module || file.text) return {};
  ErrorOr<std::string> bytes = file_system_->read(file.source.real_path, kMaxFileBytes);
  const std::error_code error = bytes.getError();
  file.text = bytes ? decode_source(std::move(*bytes))
                    : SourceText{.error = describe_read_error(error, kMaxFileBytes)};
  return error;
}

void Project::read_all() {
  if (std::exchange(has_read_all_, true)) return;
  std::vector<std::error_code> errors(files_.size());
  std::vector<WordIndex::Hashes> words(files_.size());
  for_each_file(*workers_, files_.size(), [&](size_t item, unsigned) {
    errors[item] = read_text(*files_[item]);
    if (shortcuts_ == Shortcuts::kOn)
      words[item] = WordIndex::hashes_in(text_of(*files_[item]).text);
  });
  if (shortcuts_ == Shortcuts::kOn) index_.emplace(words);
  for (size_t item = 0; item < files_.size(); ++item) {
    if (errors[item]) {
      catalog_->observations.push_back(failed_read(files_[item]->source.path, errors[item]));
    }
    if (!text_of(*files_[item]).error.empty()) undecoded_.push_back(item);
  }
}

bool Project::use_other_files() {
  needs_other_files_ = is_alone_;
  return !is_alone_;
}

const ModuleFinder& Project::finder() {
  use_other_files();
  return finder_;
}

std::span<File* const> Project::files() {
  use_other_files();
  return files_;
}

File& Project::file_of(const Module& module) const {
  return is_alone_ ? *files_.front() : *by_source_.lookup(&module.file());
}

Module& Project::module_of(File& file) {
  if (!file.module) {
    // Other threads come here only after read_all().
    if (const std::error_code error = read_text(file))
      catalog_->observations.push_back(failed_read(file.source.path, error));
    file.module = std::make_unique<Module>(file.source, std::move(*file.text), shortcuts_);
  }
  return *file.module;
}

const std::vector<File*>& Project::files_with(std::string_view word) {
  if (!use_other_files()) return files_;
  const auto [entry, is_new] = files_with_.try_emplace(word);
  if (!is_new) return entry->second;
  read_all();
  std::vector<uint32_t> found = undecoded_;
  if (index_) index_->find(word, found);
  for (size_t item = 0; !index_ && item < files_.size(); ++item) {
    if (find_word(text_of(*files_[item]).text, word) != std::string::npos) found.push_back(item);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (const uint32_t item : found) entry->second.push_back(files_[item]);
  return entry->second;
}

bool Project::may_hold(std::string_view word) {
  return std::ranges::any_of(files_with(word), [&](const File* file) {
    return !text_of(*file).error.empty() ||
           find_word(text_of(*file).text, word) != std::string::npos;
  });
}

// Each module is given to `prepare` with its place in the result, on any thread.
std::vector<Module*> Project::prepare_modules_with(
    std::string_view word, llvm::function_ref<void(Module&, size_t)> prepare) {
  const std::vector<File*>& files = files_with(word);
  if (is_alone_) return {};
  std::vector<Module*> modules(files.size());
  for_each_file(*workers_, files.size(), [&](size_t item, unsigned) {
    modules[item] = &module_of(*files[item]);
    prepare(*modules[item], item);
  });
  return modules;
}

void Project::index_lines(llvm::ArrayRef<const Node*> nodes) {
  if (is_alone_) return;
  llvm::SetVector<Module*> modules;
  for (const Node* node : nodes) modules.insert(node->module);
  for_each_file(*workers_, modules.size(),
                [&](size_t item, unsigned) { modules[item]->line_index(); });
}

std::vector<Module*> Project::modules_with(std::string_view word) {
  return prepare_modules_with(word, [&](Module& module, size_t) { (void)module.mentions(word); });
}

Nodes Project::some_mentions(std::string_view name, LineFilter passes) {
  std::vector<Nodes> by_module(files_with(name).size());
  prepare_modules_with(name, [&](Module& module, size_t item) {
    by_module[item] = module.some_mentions(name, passes);
  });
  Nodes found;
  for (const Nodes& nodes : by_module) found.append(nodes);
  return found;
}

const Nodes& Project::mentions(std::string_view name) {
  const auto [entry, is_new] = mentions_.try_emplace(name);
  for (Module* module : is_new ? modules_with(name) : std::vector<Module*>()) {
    llvm::append_range(entry->second, module->mentions(name).nodes);
    llvm::append_range(entry->second, module->mentions(name).unparsed);
  }
  return entry->second;
}

}  // namespace assertcat::python
