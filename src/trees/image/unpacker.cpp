#include "trees/image/unpacker.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include "support/error.h"
#include "trees/image/bounds.h"

namespace assertcat::image {
namespace {

std::string_view checked_name(const char* text) {
  const std::string_view name = text == nullptr ? "" : text;
  if (name.size() > kMaxPathBytes) {
    throw PastLimit(fmt::format("the path {}... is longer than the limit of {} bytes",
                                name.substr(0, 60), kMaxPathBytes));
  }
  return name;
}

void check_expansion(archive* reader) {
  const la_int64_t limit =
      max_expansion_of(std::max<la_int64_t>(archive_filter_bytes(reader, -1), 0));
  if (archive_filter_bytes(reader, 0) <= limit) return;
  throw PastLimit(fmt::format("it expands to more than the limit of {} GiB", limit / kGiB));
}

FileType type_of(archive_entry* entry) {
  switch (archive_entry_filetype(entry)) {
    case AE_IFREG:
      return FileType::kRegular;
    case AE_IFDIR:
      return FileType::kDirectory;
    case AE_IFLNK:
      return FileType::kSymlink;
    default:
      return FileType::kSpecial;
  }
}

}  // namespace

std::string clean_path(std::string_view name) {
  llvm::SmallString<256> path("/");
  path += llvm::StringRef(name).ltrim('/');
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return std::string(path);
}

// An exception must not unwind through libarchive, so it waits in failure_.
template <class Result, class Call>
Result Unpacker::call_from_c(void* self, Call call) {
  auto& unpacker = *static_cast<Unpacker*>(self);
  try {
    return static_cast<Result>(call(*unpacker.source_));
  } catch (...) {
    unpacker.failure_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

Unpacker::Unpacker(std::shared_ptr<Stream> source, Format format)
    : source_(std::move(source)), archive_(archive_read_new(), archive_read_free) {
  archive* reader = archive_.get();
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_empty(reader);
  if (format == Format::kTar) {
    archive_read_support_format_tar(reader);
  } else {
    archive_read_support_format_raw(reader);
  }
  const auto read_piece = [](archive* caller, void* self, const void** data) {
    return call_from_c<la_ssize_t>(self, [&](Stream& stream) {
      check_expansion(caller);
      const std::string_view piece = stream.next();
      *data = piece.data();
      return piece.size();
    });
  };
  const auto skip_bytes = [](archive*, void* self, la_int64_t count) {
    return call_from_c<la_int64_t>(self, [&](Stream& stream) { return stream.skip(count); });
  };
  if (archive_read_open2(reader, this, nullptr, read_piece, skip_bytes, nullptr) != ARCHIVE_OK) {
    fail();
  }
  if (archive_filter_count(reader) > 2) throw Error("it is compressed more than once");
  if (format == Format::kOneFile) next_entry();
}

void Unpacker::fail() {
  if (failure_) std::rethrow_exception(failure_);
  const char* cause = archive_error_string(archive_.get());
  failure_ = std::make_exception_ptr(Error(cause == nullptr ? "Damaged archive" : cause));
  std::rethrow_exception(failure_);
}

bool Unpacker::is_compressed() const {
  return archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_NONE;
}

std::optional<TarHeader> Unpacker::next_entry() {
  if (failure_) fail();
  archive_entry* entry = nullptr;
  const int result = archive_read_next_header(archive_.get(), &entry);
  // It warns of a name that is not ASCII, and then gives the bytes as they are.
  in_entry_ = result == ARCHIVE_OK || result == ARCHIVE_WARN;
  if (failure_ || (!in_entry_ && result != ARCHIVE_EOF)) fail();
  if (!in_entry_) return std::nullopt;

  TarHeader header{.path = clean_path(checked_name(archive_entry_pathname(entry))),
                   .status = {type_of(entry), archive_entry_perm(entry),
                              static_cast<uint32_t>(archive_entry_uid(entry)),
                              static_cast<uint32_t>(archive_entry_gid(entry)),
                              static_cast<uint64_t>(archive_entry_size(entry))}};
  if (const char* target = archive_entry_hardlink(entry)) {
    header.is_hard_link = true;
    header.link = clean_path(checked_name(target));
  } else if (header.status.type == FileType::kSymlink) {
    header.link = checked_name(archive_entry_symlink(entry));
    header.status.size = header.link.size();
  }
  if (archive_entry_sparse_count(entry) == 0) {
    header.offset = archive_filter_bytes(archive_.get(), 0);
  }
  return header;
}

std::string_view Unpacker::read(size_t count) {
  if (failure_) fail();
  if (!in_entry_) return {};
  if (piece_.size() < count) piece_.resize(count);
  const la_ssize_t got = archive_read_data(archive_.get(), piece_.data(), count);
  if (got < 0 || failure_) fail();
  return {piece_.data(), static_cast<size_t>(got)};
}

std::string_view Unpacker::next() { return read(size_t{128} << 10); }

}  // namespace assertcat::image
