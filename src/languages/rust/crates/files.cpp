#include "languages/rust/crates/files.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "source/source_text.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

constexpr uint64_t kMaxSearchedBytes = uint64_t{128} << 20;
constexpr size_t kMaxLexedMebibytes = 16;

using Edges = std::multimap<const Package*, const Package*>;

void add_reachable(llvm::DenseSet<const Package*>& found, const Edges& edges) {
  std::vector<const Package*> pending(found.begin(), found.end());
  while (!pending.empty()) {
    const auto [begin, end] = edges.equal_range(pending.back());
    pending.pop_back();
    for (auto edge = begin; edge != end; ++edge) {
      if (found.insert(edge->second).second) pending.push_back(edge->second);
    }
  }
}

// What build scripts write, as in target/debug/build/NAME/out/.
bool is_generated(std::string_view path) {
  return contains(path, "/build/") && contains(path, "/out/");
}

// Images do not keep these for us. A crate there is read only if a `mod` leads into it.
bool is_in_cache(std::string_view path) {
  return contains(path, "cargo/registry/") || contains(path, "rustup/toolchains/");
}

bool names_sdk(const std::string& bytes, const BuildOptions& build) {
  const std::string narrowed = looks_like_utf16(bytes) ? normalize_source(bytes).text : "";
  const std::string& text = narrowed.empty() ? bytes : narrowed;
  return contains(text, kSdkCrate) ||
         llvm::any_of(build.wrappers, [&](const DescribedWrapper& wrapper) {
           return contains(text, wrapper.name);
         });
}

void load(File& file, std::string bytes) {
  SourceText source = normalize_source(std::move(bytes));
  file.is_loaded = true;
  file.text = std::move(source.text);
  if (source.was_utf16 || !is_utf8(file.text)) {
    file.lexed.error = "it is not UTF-8";
  } else if (file.text.size() > kMaxLexedMebibytes << 20) {
    file.lexed.error = fmt::format("it is larger than the limit of {} MiB", kMaxLexedMebibytes);
    file.lexed.is_past_limit = true;
  } else {
    file.lexed = lex(file.text);
    file.token_count = file.lexed.tokens.size();
    file.outline = outline_of(std::exchange(file.lexed.tokens, {}));
  }
}

}  // namespace

Location File::location_of(StringRef span) {
  if (!lines) lines.emplace(text);
  return lines->location_of(source != nullptr ? source->path : real_path,
                            span.begin() - text.data(), span.end() - text.data());
}

Files::Files(const Sources& sources, Packages& packages, const Workers& workers)
    : sources_(sources) {
  std::vector<File*> own;
  for (size_t index = 0; index < sources.own.size(); ++index) {
    const SourceFile& source = sources.own[index];
    const auto [file, is_new] = files_.try_emplace(
        source.real_path, File{source.real_path, &source, packages.owner_of(index)});
    if (is_new && !is_in_cache(source.real_path)) own.push_back(&file->second);
  }
  const auto is_wanted = [&](const File* file) {
    return matters(file->package) && (!is_generated(file->real_path) || file->names_sdk);
  };
  // The manifests alone tell of most, which are then read only once.
  find_needed(packages);
  workers.for_each("Searching Rust", own.size(), [&](size_t item, unsigned) {
    File& file = *own[item];
    std::string bytes = read(file);
    file.names_sdk = names_sdk(bytes, sources.build);
    if (is_wanted(&file)) load(file, std::move(bytes));
  });
  find_needed(packages);
  std::erase_if(own, std::not_fn(is_wanted));
  workers.for_each("Reading Rust", own.size(), [&](size_t item, unsigned) {
    if (!own[item]->is_loaded) load(*own[item], read(*own[item]));
  });
  for (File* file : own) index(*file);
}

void Files::find_needed(Packages& packages) {
  Edges uses;
  Edges users;
  llvm::DenseSet<const Package*> in_use = {nullptr};
  for (const Package& package : packages.all()) {
    if (!package.is_downloaded && !package.is_sdk) in_use.insert(&package);
    for (const Dependency& dependency : package.dependencies) {
      if (dependency.package == nullptr) continue;
      uses.emplace(&package, dependency.package);
      users.emplace(dependency.package, &package);
    }
  }
  add_reachable(in_use, uses);

  needed_.clear();
  needed_.insert(&packages.sdk());
  for (const auto& [path, file] : files_) {
    if (file.names_sdk) needed_.insert(file.package);
  }
  add_reachable(needed_, users);
  for (const Package& package : packages.all()) {
    if (package.is_sdk || !in_use.contains(&package)) needed_.erase(&package);
  }
  // The user's other packages may hold their constants and macros.
  std::erase_if(uses,
                [](const auto& edge) { return edge.second->is_downloaded || edge.second->is_sdk; });
  add_reachable(needed_, uses);
}

std::string Files::read(File& file) const {
  ErrorOr<std::string> bytes = sources_.files.read(file.real_path, kMaxSearchedBytes);
  if (bytes) return std::move(*bytes);
  file.read_error = describe_read_error(bytes.getError(), kMaxSearchedBytes);
  return "";
}

void Files::index(File& file) {
  by_address_[file.text.data()] = &file;
  token_count_ += file.token_count;
}

// `include!` and `#[path]` take a file of any name, even one that the walk gives to C++.
const SourceFile* Files::source_of_included(const std::string& real_path) {
  const auto other = std::ranges::find(sources_.others, real_path, &SourceFile::real_path);
  if (other != sources_.others.end()) return &*other;
  if (!is_within(real_path, sources_.catalog)) return nullptr;
  std::string path = StringRef(real_path).substr(sources_.catalog.size()).ltrim('/').str();
  if (sources_.is_excluded && sources_.is_excluded(path)) return nullptr;
  return &included_.emplace_back(SourceFile{std::move(path), real_path});
}

File* Files::open(const std::string& path) {
  const ErrorOr<Resolved> found = resolve(sources_.files, path);
  if (!found || found->status.type != FileType::kRegular) return nullptr;
  File& file = files_.try_emplace(found->path, File{found->path}).first->second;
  if (!file.is_loaded) {
    if (!file.real_path.ends_with(".rs")) file.source = source_of_included(file.real_path);
    load(file, read(file));
    index(file);
  }
  return &file;
}

File& Files::holding(const char* place) const {
  return *std::prev(by_address_.upper_bound(place))->second;
}

}  // namespace assertcat::rust
