#include "trees/image/saved_image.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Errno.h>

#include "support/error.h"
#include "support/text.h"
#include "trees/image/digest.h"
#include "trees/path.h"

namespace assertcat::image {
namespace {

constexpr int kMaxMemberLinks = 8;

struct OpenFile {
  FileRange range;
  mode_t mode = 0;
};

OpenFile adopt(int number) {
  auto file = std::make_shared<const Descriptor>(number);
  struct stat info{};
  if (!*file || fstat(number, &info) != 0) throw Error(llvm::sys::StrError());
  return {{std::move(file), 0, static_cast<uint64_t>(info.st_size)}, info.st_mode};
}

Blob blob_in(const std::string& path, const FileRange& range) {
  return {path, range.size, range, [range] { return stream_of_range(range); }};
}

Unpacker open_archive(std::shared_ptr<Stream> stream) try {
  return Unpacker(std::move(stream));
} catch (const Error& error) {
  throw Error(fmt::format("it is no tar archive, plain or in gzip or zstd ({})", error.what()));
}

// Goes through a compressed archive again, as far as the member at `index`.
std::shared_ptr<Stream> reopen_member(const FileRange& file, size_t index) {
  auto tar = std::make_shared<Unpacker>(stream_of_range(file));
  for (size_t passed = 0; passed <= index && tar->next_entry(); ++passed) {
  }
  return tar;
}

// A tar header always has a zero byte.
bool looks_like_json(std::string_view bytes) {
  const llvm::StringRef text = llvm::StringRef(without_bom(bytes)).ltrim();
  return (text.starts_with("{") || text.starts_with("[")) && !text.contains('\0');
}

}  // namespace

SavedImage::SavedImage(const std::string& file, Intake& intake, Meter meter)
    : intake_(intake), meter_(std::move(meter)) {
  const OpenFile opened = adopt(file == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (S_ISDIR(opened.mode)) {
    folder_ = file;
  } else if (S_ISREG(opened.mode)) {
    // Metering a plain archive here would keep its members from being skipped.
    auto stream = stream_of_range(opened.range);
    const bool is_compressed = open_archive(stream_of_range(opened.range)).is_compressed();
    Unpacker tar = open_archive(is_compressed ? observed(stream, meter_) : stream);
    read_members(tar, opened.range);
  } else if (isatty(opened.range.file->get()) != 0) {
    throw Error("it is a terminal; pipe an archive in, as in `docker save app | assertcat ...`");
  } else {
    const auto pipe = observed(stream_of_pipe(opened.range.file), meter_);
    Unpacker tar = open_archive(pipe);
    read_members(tar, std::nullopt);
    // The writer would die of a closed pipe. A device may have no end.
    if (!S_ISCHR(opened.mode)) pipe->drain();
  }
}

SavedImage::SavedImage(const std::shared_ptr<Stream>& pipe, Intake& intake) : intake_(intake) {
  Unpacker tar = open_archive(pipe);
  read_members(tar, std::nullopt);
}

void SavedImage::read_members(Unpacker& tar, const std::optional<FileRange>& file) try {
  const std::shared_ptr<Stream> bytes(&tar, [](Stream*) {});
  const uint64_t max_size =
      file ? std::min(kMaxMemberBytes, max_expansion_of(file->size)) : kMaxMemberBytes;
  for (size_t index = 0; const std::optional<TarHeader> header = tar.next_entry(); ++index) {
    last_member_ = header->path;
    if (index == kMaxMembers) {
      throw PastLimit(
          fmt::format("the archive has more members than the limit of {}", kMaxMembers));
    }
    if (header->status.size > max_size) {
      throw PastLimit(fmt::format("it is larger than the limit of {} GiB", max_size / kGiB));
    }
    Member member{.blob = {header->path, header->status.size}};
    if (!header->link.empty()) {
      member.link = clean_path(join_path(parent_of(header->path), header->link));
    } else if (header->status.type != FileType::kRegular) {
      continue;
    } else if (file && !tar.is_compressed() && header->offset) {
      member.blob = blob_in(header->path, file->part(*header->offset, header->status.size));
    } else {
      if (file) member.blob.reopen = [file, index] { return reopen_member(*file, index); };
      take_in(member, bytes);
    }
    members_[header->path] = std::move(member);
  }
} catch (const PastLimit& error) {
  throw Error(fmt::format("at {}: {}", place(), error.what()));
} catch (const Error& error) {
  throw Error(fmt::format("the archive is cut off or damaged at {}: {}", place(), error.what()));
}

std::string SavedImage::place() const {
  return last_member_.empty() ? "its start" : last_member_.substr(1);
}

void SavedImage::take_in(Member& member, const std::shared_ptr<Stream>& bytes) {
  const bool is_small = member.blob.size <= kMaxDocumentBytes;
  std::string whole = is_small ? bytes->read_all() : "";
  if (looks_like_json(whole)) {
    document_bytes_ += whole.size();
    if (document_bytes_ > kMaxBytesOfAllDocuments) {
      throw PastLimit(fmt::format("its JSON documents together are larger than the limit of {} MiB",
                                  kMaxBytesOfAllDocuments / kMiB));
    }
    member.document = std::make_shared<std::string>(std::move(whole));
    member.fault = "it is a JSON document";
    return;
  }
  try {
    member.layer =
        std::make_shared<Layer>(member.blob, is_small ? stream_of_bytes(whole) : bytes, intake_);
  } catch (const Error& error) {
    member.fault = error.what();
  }
}

auto SavedImage::find(const std::string& path) const -> std::optional<Member> {
  if (!folder_.empty()) {
    // O_NONBLOCK: a pipe in a member's place must not hang us.
    const int number = open((folder_ + path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (number < 0 && errno == ENOENT) return std::nullopt;
    const OpenFile opened = adopt(number);
    if (!S_ISREG(opened.mode)) return std::nullopt;
    return Member{.blob = blob_in(path, opened.range)};
  }
  // Older archives hold a layer once, and links to it where it is used again.
  auto member = members_.find(path);
  for (int hops = 0; member != members_.end() && hops < kMaxMemberLinks; ++hops) {
    if (member->second.link.empty()) return member->second;
    member = members_.find(member->second.link);
  }
  return std::nullopt;
}

SavedImage::Member SavedImage::get(const std::string& path) const {
  std::optional<Member> member = find(path);
  if (!member) throw Error("it is missing");
  return std::move(*member);
}

uint64_t SavedImage::size_of(const std::string& path) const { return get(path).blob.size; }

std::string SavedImage::document(const std::string& path) const {
  const Member member = get(path);
  if (member.blob.size > kMaxDocumentBytes) {
    throw PastLimit(fmt::format("it is larger than the limit of {} MiB", kMaxDocumentBytes / kMiB));
  }
  if (!member.document && !member.blob.range) throw Error("it is not JSON");
  std::string text = member.document ? *member.document : member.blob.range->read();
  if (const std::optional<std::string> promised = digest_in_path(path)) {
    Hasher hasher(*promised);
    hasher.add(text);
    expect_digest(hasher.finish(), *promised);
  }
  return text;
}

std::shared_ptr<const Layer> SavedImage::layer(const std::string& path) const {
  const Member member = get(path);
  if (!member.fault.empty()) throw Error(member.fault);
  if (member.layer) return member.layer;
  return std::make_shared<Layer>(member.blob, observed(member.blob.reopen(), meter_), intake_);
}

}  // namespace assertcat::image
