// The tree that a container sees: layers applied in order, as the OCI image specification says.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "trees/file_system.h"
#include "trees/image/layer.h"
#include "trees/range_reader.h"

namespace assertcat::image {

// Unlike a disk, it throws Error where it cannot give a file's bytes: that is no fault of the file,
// and a scan that went on would differ from one of the unpacked image.
class LayeredFileSystem : public FileSystem, public RangeReader {
 public:
  // Throws Error.
  void apply(std::shared_ptr<const Layer> layer);

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;
  [[nodiscard]] ErrorOr<std::string> read_range(const std::string& path, uint64_t offset,
                                                uint64_t count) const override;

 private:
  struct Node {
    const Layer* layer = nullptr;
    const Layer::Entry* entry = nullptr;  // null for a folder that no layer lists
    std::map<std::string_view, Node> children;

    [[nodiscard]] FileStatus status() const;
    [[nodiscard]] FileType type() const { return status().type; }
  };

  [[nodiscard]] ErrorOr<const Node&> find(std::string_view path) const;
  [[nodiscard]] Node* find_folder(std::string_view path);
  Node& make_folder(std::string_view path);
  void apply_whiteouts(const Layer& layer);
  void add(const Layer& layer, const Layer::Entry& entry);
  void count_node();

  std::vector<std::shared_ptr<const Layer>> layers_;  // they own the names
  Node root_;
  size_t nodes_made_ = 0;
};

}  // namespace assertcat::image
