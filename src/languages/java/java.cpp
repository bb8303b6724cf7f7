#include "languages/java/java.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "languages/bytecode/recorder.h"
#include "languages/bytecode/scan_file.h"
#include "languages/java/class_file.h"
#include "languages/java/class_scan.h"
#include "languages/java/releases.h"
#include "languages/java/zip.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::java {
namespace {

using bytecode::Budget;
using bytecode::kMiB;
using bytecode::Recorder;
using bytecode::Unreadable;

constexpr int kMaxNesting = 8;
constexpr uint64_t kMaxClassBytes = 64 * kMiB;
constexpr uint64_t kMaxNestedArchiveBytes = 512 * kMiB;
// An archive of this size has enough in it to be worth starting threads for.
constexpr uint64_t kLargeBytes = 2 * kMiB;

bool is_class_name(std::string_view path) { return path.ends_with(".class"); }
bool is_archive_name(std::string_view path) {
  return path.ends_with(".jar") || path.ends_with(".war");
}

// macOS saves a file's attributes as "._" and its name.
bool is_apple_double(std::string_view path, std::string_view bytes) {
  return file_name_of(path).starts_with("._") && bytes.starts_with({"\0\5\x16\7", 4});
}

// Small items get a thread each. Large ones take turns and get all threads, so that one large
// archive uses every core, and only one is in memory at a time.
std::vector<ScannedEntry> scan_each(size_t count, const Workers& workers,
                                    llvm::function_ref<bool(size_t)> is_large,
                                    llvm::function_ref<ScannedEntry(size_t, const Workers&)> scan) {
  std::vector<size_t> small;
  std::vector<size_t> large;
  for (size_t item = 0; item < count; ++item) (is_large(item) ? large : small).push_back(item);
  std::vector<ScannedEntry> results(count);
  const Workers alone(1);
  workers.for_each("Reading Java", small.size(),
                   [&](size_t i, unsigned) { results[small[i]] = scan(small[i], alone); });
  for (const size_t item : large) results[item] = scan(item, workers);
  return results;
}

Catalog joined(std::vector<ScannedEntry> entries) {
  Catalog catalog;
  for (ScannedEntry& entry : entries) catalog.append(std::move(entry.catalog));
  return catalog;
}

// One file of the catalog, and all that is nested in it.
class FileScan {
 public:
  FileScan(const SourceFile& source, Budget& budget) : source_(source), budget_(budget) {}

  // `depth` counts the archives around `bytes`.
  Catalog scan(std::string_view name, std::string_view bytes, int depth, const Workers& workers) {
    if (is_apple_double(name, bytes)) return {};
    // A link may have one name and its target another, so the bytes come before the name.
    const bool is_class =
        bytes.starts_with(kClassMagic) || (is_class_name(name) && !bytes.starts_with("PK"));
    if (!is_class) return scan_archive(bytes, depth, workers);
    Catalog catalog;
    Recorder recorder(kSdk, source_, budget_, catalog);
    scan_class(bytes, recorder, budget_);
    return catalog;
  }

 private:
  static uint64_t limit_on(const ZipEntry& entry) {
    return is_class_name(entry.name) ? kMaxClassBytes : kMaxNestedArchiveBytes;
  }

  Catalog scan_archive(std::string_view archive, int depth, const Workers& workers) {
    if (depth > kMaxNesting) {
      throw Unreadable(fmt::format("archives are nested deeper than the limit of {}", kMaxNesting));
    }
    std::vector<ZipEntry> entries = list_zip(archive);
    const auto found = std::ranges::find(entries, kJarManifest, &ZipEntry::name);
    const std::optional<ZipEntry> manifest =
        found != entries.end() ? std::optional(*found) : std::nullopt;
    std::erase_if(entries, [](const ZipEntry& entry) {
      return !is_class_name(entry.name) && !is_archive_name(entry.name);
    });
    // Paid first, so that a bomb is refused before it is unpacked. Entries may overlap, and so
    // what is read counts as well as what is written.
    for (const ZipEntry& entry : entries) {
      if (entry.size > limit_on(entry)) continue;
      budget_.spend_on_expansion(
          std::max(entry.size, std::min<uint64_t>(entry.packed_size, archive.size())));
    }
    std::vector<ScannedEntry> scanned = scan_each(
        entries.size(), workers, [&](size_t item) { return entries[item].size >= kLargeBytes; },
        [&](size_t item, const Workers& share) {
          return scan_entry(archive, entries[item], depth + 1, share);
        });
    if (std::ranges::any_of(entries, is_versioned, &ZipEntry::name)) {
      if (manifest) budget_.spend_on_expansion(manifest->size);
      choose_releases(scanned, manifest ? unpack(archive, *manifest).bytes : "");
    }
    return joined(std::move(scanned));
  }

  ScannedEntry scan_entry(std::string_view archive, const ZipEntry& entry, int depth,
                          const Workers& workers) {
    Catalog catalog;
    int release = 0;
    try {
      if (entry.size > limit_on(entry)) {
        throw Unreadable(
            fmt::format("it expands to more than the limit of {} MiB", limit_on(entry) / kMiB));
      }
      const ZipContent content = unpack(archive, entry);
      catalog = scan(entry.name, content.bytes, depth, workers);
      release = release_of(content.bytes);
    } catch (const Unreadable& fault) {
      Recorder(kSdk, source_, budget_, catalog).add_unreadable(fault.what());
    }
    for (Observation& observation : catalog.observations) {
      if (observation.type != Observation::Type::kUnreadable) continue;
      budget_.spend_on_results(entry.name.size());
      observation.detail = fmt::format("{}: {}", entry.name, observation.detail);
    }
    return {entry.name, std::move(catalog), release};
  }

  const SourceFile& source_;
  Budget& budget_;
};

Catalog extract(const Sources& given, const Workers& workers) {
  const FileSystem& files = given.files;
  const std::span<const SourceFile> sources = given.own;
  const auto is_large = [&](size_t item) {
    if (is_class_name(sources[item].path)) return false;
    const ErrorOr<FileStatus> status = files.status(sources[item].real_path);
    return sources.size() == 1 || (status && status->size >= kLargeBytes);
  };
  return joined(
      scan_each(sources.size(), workers, is_large, [&](size_t item, const Workers& share) {
        const SourceFile& source = sources[item];
        Catalog catalog =
            bytecode::scan_file(files, source, [&](std::string_view bytes, Budget& budget) {
              return FileScan(source, budget).scan(source.path, bytes, 0, share);
            });
        if (is_class_name(source.path) && contains(source.real_path, "/META-INF/versions/"))
          leave_out_copy(catalog);
        return ScannedEntry{source.path, std::move(catalog)};
      }));
}

}  // namespace

const Language kLanguage{.name = "java",
                         .title = "Java",
                         .endings = ".jar .war .class",
                         .form = Language::Form::kCompiled,
                         .declarer = Language::Declarer::kPlatform,
                         .spellings = Spellings(Spellings::Case::kCamel),
                         .extract = extract};

}  // namespace assertcat::java
