// The files that a container sees when it starts: its image's, under its bind mounts.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "run/backends/compose/project.h"
#include "trees/disk/disk.h"

namespace assertcat::run::compose {

class MountedFiles final : public FileSystem {
 public:
  MountedFiles(std::shared_ptr<const FileSystem> image, std::span<const Mount> binds);

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;

  using Sources = std::map<std::string, std::string>;  // by target
  // The mounts that bear on these folders, or on where their links lead.
  [[nodiscard]] Sources mounts_seen_from(std::span<const std::string_view> folders) const;

 private:
  [[nodiscard]] std::pair<const FileSystem&, std::string> locate(const std::string& path) const;
  [[nodiscard]] bool leads_to_mount(const std::string& path) const;
  [[nodiscard]] std::string without_links(const std::string& path) const;

  std::shared_ptr<const FileSystem> image_;
  Disk host_;
  Sources sources_;
};

}  // namespace assertcat::run::compose
