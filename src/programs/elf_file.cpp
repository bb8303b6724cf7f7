#include "programs/elf_file.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Object/ELFTypes.h>

#include "support/error.h"
#include "trees/range_reader.h"

namespace assertcat::programs {
namespace {

namespace elf = llvm::ELF;
using Amd64 = llvm::object::ELF64LE;

constexpr uint64_t kMaxWholeBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxTableBytes = uint64_t{64} << 20;
constexpr uint64_t kPieceBytes = uint64_t{1} << 20;
constexpr uint64_t kMaxStringBytes = 64 << 10;
// Of libraries, and of versions.
constexpr size_t kMaxNames = 1024;

}  // namespace

std::string architecture_of(std::string_view head) {
  if (head.size() < sizeof(elf::Elf32_Ehdr) || !head.starts_with("\177ELF") ||
      head[elf::EI_VERSION] != elf::EV_CURRENT) {
    return "";
  }
  const bool is_wide = head[elf::EI_CLASS] == elf::ELFCLASS64;
  const bool is_little = head[elf::EI_DATA] == elf::ELFDATA2LSB;
  const uint16_t machine =
      llvm::support::endian::read16(head.data() + offsetof(elf::Elf32_Ehdr, e_machine),
                                    is_little ? llvm::endianness::little : llvm::endianness::big);
  switch (machine) {
    case elf::EM_NONE:
      return "";
    case elf::EM_X86_64:
      return is_wide ? "amd64" : "x32";
    case elf::EM_386:
      return "386";
    case elf::EM_AARCH64:
      return "arm64";
    case elf::EM_ARM:
      return "arm";
    case elf::EM_PPC64:
      return is_little ? "ppc64le" : "ppc64";
    case elf::EM_RISCV:
      return is_wide ? "riscv64" : "riscv32";
    case elf::EM_S390:
      return "s390x";
    default:
      return fmt::format("ELF machine {}", machine);
  }
}

std::string string_at(std::string_view table, uint64_t offset) {
  const llvm::StringRef rest = llvm::StringRef(table).substr(offset, kMaxStringBytes);
  return rest.take_front(rest.find('\0')).str();
}

ElfFile::ElfFile(const FileSystem& files, std::string path)
    : files_(files), path_(std::move(path)) {
  const ErrorOr<FileStatus> status = files.status(path_);
  if (!status) throw Error(status.getError().message());
  size_ = status->size;
}

std::string ElfFile::read(Range range) {
  if (range.offset > size_ || range.size > std::min(size_ - range.offset, kMaxTableBytes))
    return "";
  if (const auto* parts = dynamic_cast<const RangeReader*>(&files_); parts != nullptr && !whole_) {
    ErrorOr<std::string> bytes = parts->read_range(path_, range.offset, range.size);
    if (bytes) return std::move(*bytes);
    if (bytes.getError() != std::errc::not_supported) throw Error(bytes.getError().message());
  }
  if (!whole_) {
    ErrorOr<std::string> bytes = files_.read(path_, kMaxWholeBytes);
    if (!bytes) throw Error(describe_read_error(bytes.getError(), kMaxWholeBytes));
    whole_ = std::move(*bytes);
  }
  return llvm::StringRef(*whole_).substr(range.offset, range.size).str();
}

template <class Record>
std::vector<Record> ElfFile::read_table(uint64_t offset, uint64_t count) {
  const std::string bytes = read({offset, std::min(count, kMaxTableBytes) * sizeof(Record)});
  std::vector<Record> records(bytes.size() / sizeof(Record));
  std::copy_n(bytes.data(), records.size() * sizeof(Record),
              reinterpret_cast<char*>(records.data()));
  return records;
}

void ElfFile::for_each_piece(Range range, llvm::function_ref<void(std::string_view)> visit) {
  if (range.offset > size_ || range.size > size_ - range.offset) return;
  for (uint64_t done = 0; done < range.size; done += kPieceBytes) {
    visit(read({range.offset + done, std::min(kPieceBytes + kOverlap, range.size - done)}));
  }
}

// By the segments, as the loader goes: a file need have no sections.
Linkage ElfFile::linkage() {
  Linkage linkage;
  const auto header = read_table<Amd64::Ehdr>(0, 1);
  if (header.empty()) return linkage;
  const auto segments = read_table<Amd64::Phdr>(header[0].e_phoff, header[0].e_phnum);
  std::vector<Amd64::Dyn> entries;
  const auto interpreter = std::ranges::find(segments, elf::PT_INTERP, [](const Amd64::Phdr& one) {
    return static_cast<uint32_t>(one.p_type);
  });
  if (interpreter != segments.end()) {
    linkage.loader = string_at(read({interpreter->p_offset, interpreter->p_filesz}), 0);
  }
  for (const Amd64::Phdr& segment : segments) {
    if (segment.p_type != elf::PT_DYNAMIC) continue;
    entries = read_table<Amd64::Dyn>(segment.p_offset, segment.p_filesz / sizeof(Amd64::Dyn));
    break;
  }
  std::map<int64_t, uint64_t> values;
  std::vector<uint64_t> needed;
  for (const Amd64::Dyn& entry : entries) {
    if (entry.getTag() == elf::DT_NULL) break;
    values[entry.getTag()] = entry.getVal();
    if (entry.getTag() == elf::DT_NEEDED && needed.size() < kMaxNames) {
      needed.push_back(entry.getVal());
    }
  }
  std::map<int64_t, uint64_t> offsets;
  for (const int64_t tag : {elf::DT_STRTAB, elf::DT_VERNEED, elf::DT_VERDEF}) {
    for (const Amd64::Phdr& segment : segments) {
      if (values.contains(tag) && segment.p_type == elf::PT_LOAD &&
          values[tag] - segment.p_vaddr < segment.p_filesz) {
        offsets[tag] = values[tag] - segment.p_vaddr + segment.p_offset;
      }
    }
  }
  if (!offsets.contains(elf::DT_STRTAB)) return linkage;
  const std::string strings = read({offsets[elf::DT_STRTAB], values[elf::DT_STRSZ]});
  const auto text = [&](int64_t tag) {
    return values.contains(tag) ? std::optional(string_at(strings, values[tag])) : std::nullopt;
  };
  for (const uint64_t name : needed) linkage.needed.push_back(string_at(strings, name));
  std::erase(linkage.needed, "");
  linkage.soname = text(elf::DT_SONAME).value_or("");
  linkage.runpath = text(elf::DT_RUNPATH);
  if (!linkage.runpath) linkage.rpath = text(elf::DT_RPATH).value_or("");
  linkage.skips_default_folders = (values[elf::DT_FLAGS_1] & elf::DF_1_NODEFLIB) != 0;
  read_versions(offsets, strings, linkage);
  return linkage;
}

void ElfFile::read_versions(const std::map<int64_t, uint64_t>& offsets, std::string_view strings,
                            Linkage& linkage) {
  size_t visited = 0;
  // Each record of a list says how far on the next one lies.
  const auto follow = [&]<class Record>(uint64_t offset, Amd64::Word Record::* next,
                                        const auto& visit) {
    while (++visited < 2 * kMaxNames) {
      const auto record = read_table<Record>(offset, 1);
      if (record.empty()) return;
      visit(record[0], offset);
      if (record[0].*next == 0) return;
      offset += record[0].*next;
    }
  };
  if (const auto start = offsets.find(elf::DT_VERDEF); start != offsets.end()) {
    follow(start->second, &Amd64::Verdef::vd_next, [&](const Amd64::Verdef& version, uint64_t at) {
      for (const auto& name : read_table<Amd64::Verdaux>(at + version.vd_aux, 1)) {
        linkage.versions.push_back(string_at(strings, name.vda_name));
      }
    });
  }
  if (const auto start = offsets.find(elf::DT_VERNEED); start != offsets.end()) {
    follow(start->second, &Amd64::Verneed::vn_next, [&](const Amd64::Verneed& file, uint64_t at) {
      follow(at + file.vn_aux, &Amd64::Vernaux::vna_next, [&](const Amd64::Vernaux& one, uint64_t) {
        if ((one.vna_flags & elf::VER_FLG_WEAK) != 0) return;
        linkage.needed_versions.emplace(string_at(strings, file.vn_file),
                                        string_at(strings, one.vna_name));
      });
    });
  }
}

void ElfFile::read_sections() {
  sections_.emplace();
  const auto header = read_table<Amd64::Ehdr>(0, 1);
  if (header.empty()) return;
  const auto sections = read_table<Amd64::Shdr>(header[0].e_shoff, header[0].e_shnum);
  if (header[0].e_shstrndx >= sections.size()) return;
  const Amd64::Shdr& table = sections[header[0].e_shstrndx];
  const std::string names = read({table.sh_offset, table.sh_size});
  constexpr size_t kLongestName = 64;
  for (const Amd64::Shdr& section : sections) {
    const llvm::StringRef name = llvm::StringRef(names).substr(section.sh_name, kLongestName);
    sections_->try_emplace(string_at(name, 0), Range{section.sh_offset, section.sh_size});
  }
}

std::optional<ElfFile::Range> ElfFile::section(std::string_view name) {
  if (!sections_) read_sections();
  const auto found = sections_->find(name);
  return found == sections_->end() ? std::nullopt : std::optional(found->second);
}

std::string ElfFile::build_id() {
  const std::optional<Range> note = section(".note.gnu.build-id");
  return note ? read({note->offset, std::min(note->size, kOverlap)}) : "";
}

}  // namespace assertcat::programs
