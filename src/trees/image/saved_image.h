// The members of a saved image: JSON documents and layers, in a folder, an archive or a pipe.
//
// In a plain archive or a folder only the members that are asked for are read. A pipe or a
// compressed archive passes once, with its manifest last, so there every layer is read as it comes
// and its faults wait until it is asked for.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "trees/image/layer.h"

namespace assertcat::image {

// Paths are clean (see clean_path). Every function throws Error.
class SavedImage {
 public:
  // Hears of each piece that is read, on any thread.
  using Meter = std::function<void(std::string_view)>;

  // `file` is on the host; "-" is standard input.
  SavedImage(const std::string& file, Intake& intake, Meter meter);
  SavedImage(const std::shared_ptr<Stream>& pipe, Intake& intake);

  [[nodiscard]] bool has(const std::string& path) const { return find(path).has_value(); }
  [[nodiscard]] uint64_t size_of(const std::string& path) const;
  // Checked against the digest in its path.
  [[nodiscard]] std::string document(const std::string& path) const;
  // Any thread may call.
  [[nodiscard]] std::shared_ptr<const Layer> layer(const std::string& path) const;

  // In an archive, the member after which it ends.
  [[nodiscard]] const std::string& last_member() const { return last_member_; }

 private:
  struct Member {
    Blob blob;
    std::string link;  // the clean path of the member that it stands for
    // Of a member that has passed, one of:
    std::shared_ptr<const std::string> document;
    std::shared_ptr<const Layer> layer;
    std::string fault;
  };

  void read_members(Unpacker& tar, const std::optional<FileRange>& file);
  [[nodiscard]] std::string place() const;
  void take_in(Member& member, const std::shared_ptr<Stream>& bytes);
  [[nodiscard]] std::optional<Member> find(const std::string& path) const;
  [[nodiscard]] Member get(const std::string& path) const;

  Intake& intake_;
  Meter meter_;
  std::string folder_;
  std::map<std::string, Member> members_;
  std::string last_member_;
  uint64_t document_bytes_ = 0;
};

}  // namespace assertcat::image
