// Looks for a program's libraries where its loader would, glibc's or musl's, and runs neither.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "programs/elf_file.h"
#include "programs/facts.h"

namespace assertcat::programs {

class Loader {
 public:
  // `library_path` and `preload` are the values of LD_LIBRARY_PATH and LD_PRELOAD.
  Loader(const FileSystem& files, std::string working_directory, std::string library_path,
         std::string preload);

  // Why the amd64 program at this real path would not start. Throws Error, as ElfFile does.
  [[nodiscard]] std::vector<LoadFault> faults_of(const std::string& program);

 private:
  struct Loaded {
    std::string path;  // as it was found, which is what $ORIGIN goes by
    const Linkage* linkage = nullptr;
    const Loaded* needed_by = nullptr;
  };
  // What differs between loaders.
  struct Defaults {
    bool is_musl = false;
    std::vector<std::string> folders;
  };

  // Null unless it is an amd64 file.
  const Linkage* linkage_at(const std::string& path);
  const Defaults& defaults_of(const std::string& loader);
  void add_folders(std::string_view list, const Loaded& owner,
                   std::vector<std::string>& folders) const;
  [[nodiscard]] std::vector<std::string> own_folders(const Loaded& user, bool is_musl) const;
  std::string find(const std::string& name, const Loaded& user, const Defaults& defaults);
  LoadFault describe_absent(const std::string& name, const Loaded& user, const Defaults& defaults);
  std::string find_anywhere(const std::string& name);

  const FileSystem& files_;
  std::string working_directory_, library_path_, preload_;
  std::map<std::string, std::optional<Linkage>> linkages_;
  std::map<std::string, Defaults> defaults_;
  std::optional<std::multimap<std::string, std::string>> cache_, all_libraries_;  // by name
};

}  // namespace assertcat::programs
