// What a checkout's scripts, pipelines and Dockerfiles do with its compose files and images. They
// are searched word by word, not parsed: enough to tell what is shipped, and to keep from a false
// alarm.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/workers.h"
#include "trees/file_system.h"

namespace assertcat::dockerfile {
struct BuildRequest;
}  // namespace assertcat::dockerfile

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
  // As Docker's action builds with no `context`. No ignore file counts then.
  bool is_from_git = false;
};

// Reads the files at the first question, and splits only the lines that one is about. One thread at
// a time may ask.
class Scripts {
 public:
  Scripts(const FileSystem& files, std::string root, std::span<const std::string> paths,
          const Workers& workers)
      : files_(files), root_(std::move(root)), paths_(paths), workers_(workers) {}

  // Those of `compose_files` that a config image copies, or whose folder snouty is given.
  [[nodiscard]] std::set<std::string> shipped(std::span<const std::string> compose_files) const;
  // Whether one may put a value for the variable into the compose file, or into `.env`.
  [[nodiscard]] bool may_fill_in(const std::string& compose_file, std::string_view variable) const;
  // Whether one may change what the compose file says of this name, or add to the file.
  [[nodiscard]] bool may_edit(const std::string& compose_file, std::string_view name) const;
  // Whether one gives Compose that profile, or one that a variable names.
  [[nodiscard]] bool may_turn_on(const std::string& profile) const;
  // Whether one may ship what `docker compose config` makes of it, with all other files merged in.
  [[nodiscard]] bool may_render(const std::string& compose_file) const;
  [[nodiscard]] bool may_write(const std::string& path) const;
  [[nodiscard]] bool mention(std::string_view text) const;
  // A file or a folder. Asks even those that never name Compose, as one that makes keys need not.
  [[nodiscard]] bool may_make(const std::string& path) const;
  [[nodiscard]] bool may_bypass_ignore_file() const;
  // Whether it is more than a guess that this Dockerfile is built in this context, with its ignore
  // file. `dockerfiles` are all that the checkout has.
  [[nodiscard]] bool confirm_context(const dockerfile::BuildRequest& build,
                                     std::span<const std::string> dockerfiles) const;
  // Of those `dockerfiles`.
  [[nodiscard]] std::vector<ScriptedBuild> builds(std::span<const std::string> dockerfiles) const;

 private:
  struct Line {
    std::string_view text;
    mutable std::optional<std::vector<std::string>> split_text;

    // With "*" for each variable.
    [[nodiscard]] const std::vector<std::string>& words() const;
    [[nodiscard]] bool has(std::initializer_list<std::string_view> any) const;
    [[nodiscard]] bool names(const std::string& path) const;
    [[nodiscard]] bool writes(const std::string& path) const;
    [[nodiscard]] bool renders() const;
  };
  struct Script {
    std::string path;
    std::string text;  // without comments, and with each continued line made one
    mutable std::vector<Line> split_text;

    [[nodiscard]] const std::vector<Line>& lines() const;
    [[nodiscard]] bool rewrites(const std::string& compose_file, std::string_view word) const;
    [[nodiscard]] bool makes_config_image() const;
    // With their paths as written.
    [[nodiscard]] std::vector<ScriptedBuild> builds() const;
  };

  [[nodiscard]] const std::vector<Script>& scripts() const;
  void add_nearest(const Script& script, const std::string& word,
                   std::span<const std::string> compose_files, std::set<std::string>& found) const;

  const FileSystem& files_;
  std::string root_;
  std::span<const std::string> paths_;
  const Workers& workers_;
  mutable std::optional<std::vector<Script>> scripts_;
  mutable std::optional<std::vector<std::string>> shell_texts_;
};

}  // namespace assertcat::compose
