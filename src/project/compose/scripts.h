// What a checkout's scripts, pipelines and Dockerfiles do with its compose files and images. They
// are searched word by word, not parsed: enough to tell what is shipped, and to keep from a false
// alarm.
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

// Also without quotes.
[[nodiscard]] std::string with_stars_for_variables(std::string_view line);

struct ScriptedBuild {
  std::string dockerfile;
  std::string context;            // empty if it is not known
  std::string target;             // likewise
  std::vector<std::string> tags;  // with "*" for each variable
};

class Scripts {
 public:
  Scripts(const FileSystem& files, std::string root, std::span<const std::string> paths);

  // Those of `compose_files` that a config image copies, or whose folder snouty is given.
  [[nodiscard]] std::set<std::string> shipped(std::span<const std::string> compose_files) const;
  // Whether one may put a value for the variable into the compose file, or into `.env`.
  [[nodiscard]] bool may_fill_in(const std::string& compose_file, std::string_view variable) const;
  [[nodiscard]] bool may_write(const std::string& path) const;
  [[nodiscard]] bool mention(std::string_view text) const;
  // Of those `dockerfiles`.
  [[nodiscard]] std::vector<ScriptedBuild> builds(std::span<const std::string> dockerfiles) const;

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
    // With their paths as written.
    [[nodiscard]] std::vector<ScriptedBuild> builds() const;
  };

  void add_nearest(const Script& script, const std::string& word,
                   std::span<const std::string> compose_files, std::set<std::string>& found) const;

  std::string root_;
  std::vector<Script> scripts_;
};

}  // namespace assertcat::compose
