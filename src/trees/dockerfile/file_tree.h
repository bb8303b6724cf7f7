// The files of a stage, as far as they can be known. They refer to the checkout's, and a copy of a
// tree shares all that neither changes.
//
// What is not known is kept beside what is. A folder may be *open*: something may have put more
// into it. An entry may be *unsettled*: something may have removed it, edited it or changed its
// mode.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trees/file_system.h"
#include "trees/path.h"

namespace assertcat::dockerfile {

struct RanCommand;

// One instruction.
struct Step {
  std::string dockerfile;  // its path in the checkout's tree
  int line = 0;
  int last_line = 0;
  std::string text;
};

enum class Reach : uint8_t {
  // As a public base image, a package manager or a compiler does. They do not make the platform's
  // folders, nor links to the checkout's files.
  kOwnFiles,
  kAnything,
};

struct Opening {
  const Step* step = nullptr;  // null if the folder holds only what is listed
  Reach reach = Reach::kOwnFiles;

  [[nodiscard]] bool reaches_anything() const { return reach == Reach::kAnything; }
  // Keeps the wider of the two, or else the later.
  void widen(Opening other);
};

// Each is the first step that may have done it, or null.
struct Changes {
  const Step* removal = nullptr;
  const Step* edit = nullptr;
  const Step* mode = nullptr;  // or owner

  [[nodiscard]] static Changes all(const Step* step) { return {step, step, step}; }
  void add(Changes other);
  bool operator==(const Changes&) const = default;
};

// A user or group other than root, whose number is not known.
inline constexpr uint32_t kUnknownOwner = 0xFFFFFFFE;

struct Entry {
  enum class Content : uint8_t {
    kCheckout,  // `data` is its path there
    kText,      // `data` is the bytes, or a link's target
    kUnknown,   // a regular file, which reads as empty
    kOpaque,    // not even its type is known. `data` is the path that it was copied from, if any
  };

  FileType type = FileType::kDirectory;
  Content content = Content::kText;
  std::string data;
  std::optional<uint32_t> permissions;  // none: those in the checkout
  uint32_t owner = 0;
  uint32_t group = 0;
  const Step* made_by = nullptr;        // in whatever stage; null for the checkout's files
  const RanCommand* command = nullptr;  // the one that named it as its output
  const Step* placed_by = nullptr;      // at this path, in this stage
  Opening opening;
  Changes changes;
  std::map<std::string, std::shared_ptr<Entry>, std::less<>> children;

  [[nodiscard]] bool is_folder() const { return type == FileType::kDirectory; }
  [[nodiscard]] bool is_opaque() const { return content == Content::kOpaque; }
  [[nodiscard]] bool has_known_content() const {
    return content == Content::kCheckout || content == Content::kText;
  }
};

struct Lookup {
  std::string path;                    // with no link in it, whether or not it exists
  std::shared_ptr<const Entry> entry;  // null if the plan has none
  // Why the answer may be wrong: it is there after all, or is not, or a link on the way has
  // changed.
  Opening uncertainty;

  [[nodiscard]] bool is_folder() const { return entry && entry->is_folder(); }
};

// Whether the way down from `folder` to `path` enters a folder that only the platform uses.
[[nodiscard]] bool enters_platform_folder(std::string_view folder, std::string_view path);

// `path` from `folder`, without "." and "..".
[[nodiscard]] std::string absolute_path(std::string_view folder, std::string_view path);

class FileTree : public FileSystem {
 public:
  // Changes the copy of an entry. `below` is its path in the source.
  using Adjust = std::function<void(Entry& copy, std::string_view below)>;

  explicit FileTree(const FileSystem& checkout, std::shared_ptr<Entry> root = nullptr);

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;

  [[nodiscard]] Lookup look_up(std::string_view path, FollowLast follow = FollowLast::kYes) const;
  [[nodiscard]] uint32_t permissions_of(const Entry& entry) const;
  [[nodiscard]] const Entry& root() const { return *root_; }

  struct Matches {
    std::vector<std::string> paths;
    Opening more;  // of a folder that was searched
  };
  enum class Wildcards { kShell, kDocker, kDockerWithParents };  // the shell's skip hidden names
  [[nodiscard]] Matches glob(std::string_view pattern, Wildcards wildcards) const;

  // The rest change the tree. Their paths have no link in them, and missing folders are made. They
  // throw Fault past the limits on a path's length and on the entries that one tree may write.

  // What is made from now on is this step's, and this user's.
  void begin(const Step* step, uint32_t owner);
  [[nodiscard]] Entry new_entry(FileType type, Entry::Content content, std::string data = {}) const;
  // An entry of which nothing is known.
  [[nodiscard]] Entry new_opaque(Opening opening) const;

  Entry& make_folder(std::string_view path);
  void put(std::string_view path, Entry entry);
  void remove(std::string_view path);
  // Copies `source` to `path`. A folder's entries join those of a folder that is there.
  void merge(std::string_view path, const Entry& source, const Adjust& adjust);
  enum class Depth { kEntry, kAllBelow };
  // Does nothing if there is no such entry.
  void update(std::string_view path, Depth depth, const std::function<void(Entry&)>& change);
  // Says of all at or below `path` what a step may have done.
  void disturb(std::string_view path, Opening opening, Changes changes);

 private:
  [[nodiscard]] ErrorOr<const Entry&> find(std::string_view path) const;
  Entry& subfolder(Entry& parent, std::string_view path);
  void merge_into(Entry& parent, const std::string& path, size_t top, const Entry& source,
                  const Adjust& adjust);
  void disturb(std::shared_ptr<Entry>& slot, const std::string& path, Opening opening,
               Changes changes);
  void update_below(Entry& entry, const std::function<void(Entry&)>& change);
  std::shared_ptr<Entry>& slot_of(std::string_view path);
  void count_write(std::string_view path = {});

  const FileSystem* checkout_;
  std::shared_ptr<Entry> root_;
  const Step* step_ = nullptr;
  uint32_t owner_ = 0;
  size_t writes_ = 0;
};

// Calls `visit` for each entry below `folder`, whose path is `path`.
void for_each_entry(const Entry& folder, const std::string& path,
                    const std::function<void(const std::string& path, const Entry&)>& visit);

}  // namespace assertcat::dockerfile
