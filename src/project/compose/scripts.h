// What a checkout's scripts, pipelines and Dockerfiles do with its compose files. They are searched
// word by word, not parsed: enough to tell what is shipped, and to keep from a false alarm.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trees/file_system.h"

namespace assertcat::compose {

// By its name.
[[nodiscard]] bool may_be_script(std::string_view path);

class Scripts {
 public:
  Scripts(const FileSystem& files, std::string root, std::span<const std::string> paths);

  // Those of `compose_files` that a config image copies, or whose folder snouty is given.
  [[nodiscard]] std::set<std::string> shipped(std::span<const std::string> compose_files) const;
  // Whether one may put a value for the variable into the compose file, or into `.env`.
  [[nodiscard]] bool may_fill_in(const std::string& compose_file, std::string_view variable) const;
  [[nodiscard]] bool may_write(const std::string& path) const;

 private:
  struct Line {
    std::string text;
    std::vector<std::string> words;  // with "*" for each variable

    [[nodiscard]] bool has(std::initializer_list<std::string_view> any) const;
    [[nodiscard]] bool names(const std::string& path) const;
    [[nodiscard]] bool writes(const std::string& path) const;
  };
  struct Script {
    std::string path;
    std::vector<Line> lines;

    [[nodiscard]] bool makes_config_image() const;
  };

  void add_nearest(const Script& script, const std::string& word,
                   std::span<const std::string> compose_files, std::set<std::string>& found) const;

  std::string root_;
  std::vector<Script> scripts_;
};

}  // namespace assertcat::compose
