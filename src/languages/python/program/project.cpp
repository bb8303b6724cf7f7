#include "languages/python/program/project.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

// For fewer files, starting threads costs more than it saves.
constexpr size_t kFilesWorthThreads = 32;
// Indexing all words costs about as much as this many searches.
constexpr size_t kSearchesBeforeIndex = 40;

const SourceText& text_of(const File& file) {
  return file.module ? file.module->source() : *file.text;
}

void for_each_file(const Workers& workers, size_t count,
                   llvm::function_ref<void(size_t, unsigned)> work) {
  const Workers one;
  (count < kFilesWorthThreads ? one : workers).for_each("Following Python names", count, work);
}

}  // namespace

Project::Project(const FileSystem& file_system, std::deque<File>& files, Shortcuts shortcuts,
                 const Workers& workers, Catalog& catalog)
    : shortcuts_(shortcuts), workers_(&workers), finder_(files) {
  for (File& file : files) {
    if (!finder_.is_in_sdk(file.source.real_path)) files_.push_back(&file);
    by_source_[&file.source] = &file;
  }
  std::ranges::sort(files_, {}, [](const File* file) -> auto& { return file->source.real_path; });
  std::vector<std::error_code> errors(files_.size());
  for_each_file(workers, files_.size(), [&](size_t item, unsigned) {
    File& file = *files_[item];
    if (file.module) return;
    ErrorOr<std::string> bytes = file_system.read(file.source.real_path, kMaxFileBytes);
    errors[item] = bytes.getError();
    file.text = bytes ? decode_source(std::move(*bytes))
                      : SourceText{.error = describe_read_error(errors[item], kMaxFileBytes)};
  });
  for (size_t item = 0; item < files_.size(); ++item) {
    if (errors[item]) {
      catalog.observations.push_back(failed_read(files_[item]->source.path, errors[item]));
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
    file.module = std::make_unique<Module>(file.source, std::move(*file.text), shortcuts_);
  }
  return *file.module;
}

void Project::build_word_index() {
  size_t bytes = 0;
  for (const File* file : files_) bytes += text_of(*file).text.size();
  const size_t buckets = std::bit_ceil(std::clamp<size_t>(bytes / 32, 1024, size_t{1} << 22));
  std::vector<std::vector<uint32_t>> buckets_of(files_.size());
  std::vector<std::vector<bool>> is_taken(workers_->jobs(), std::vector<bool>(buckets));
  for_each_file(*workers_, files_.size(), [&](size_t item, unsigned worker) {
    for_each_word(text_of(*files_[item]).text, [&](std::string_view word) {
      const uint32_t bucket = hash_word(word) & (buckets - 1);
      if (!is_taken[worker][bucket]) buckets_of[item].push_back(bucket);
      is_taken[worker][bucket] = true;
    });
    for (const uint32_t bucket : buckets_of[item]) is_taken[worker][bucket] = false;
  });
  bucket_starts_.assign(buckets + 1, 0);
  for (const std::vector<uint32_t>& each : buckets_of) {
    for (const uint32_t bucket : each) ++bucket_starts_[bucket];
  }
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  bucket_files_.resize(bucket_starts_.back());
  for (size_t item = files_.size(); item-- > 0;) {
    for (const uint32_t bucket : buckets_of[item]) bucket_files_[--bucket_starts_[bucket]] = item;
  }
}

const std::vector<File*>& Project::files_with(std::string_view word) {
  if (!use_other_files()) return files_;
  const auto [entry, is_new] = files_with_.try_emplace(word);
  if (!is_new) return entry->second;
  std::vector<uint32_t> found = undecoded_;
  if (files_with_.size() <= kSearchesBeforeIndex || shortcuts_ == Shortcuts::kOff) {
    for (size_t item = 0; item < files_.size(); ++item) {
      if (find_word(text_of(*files_[item]).text, word) != std::string::npos) found.push_back(item);
    }
  } else {
    if (bucket_starts_.empty()) build_word_index();
    const size_t bucket = hash_word(word) & (bucket_starts_.size() - 2);
    found.insert(found.end(), bucket_files_.begin() + bucket_starts_[bucket],
                 bucket_files_.begin() + bucket_starts_[bucket + 1]);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (const uint32_t item : found) entry->second.push_back(files_[item]);
  return entry->second;
}

std::vector<Module*> Project::modules_with(std::string_view word) {
  const std::vector<File*>& files = files_with(word);
  if (is_alone_) return {};
  std::vector<Module*> modules(files.size());
  for_each_file(*workers_, files.size(), [&](size_t item, unsigned) {
    modules[item] = &module_of(*files[item]);
    (void)modules[item]->mentions(word);
  });
  return modules;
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
