#include "project/compose/scripts.h"

#include <fnmatch.h>

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "project/compose/compose.h"
#include "project/compose/fields.h"
#include "source/source_text.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using llvm::StringRef;

bool is_dockerfile(std::string_view path) {
  const StringRef name = file_name_of(path);
  return name.contains_insensitive("dockerfile") || name.contains_insensitive("containerfile");
}

std::vector<std::string> words_of(StringRef line) {
  const std::string plain = with_stars_for_variables(line);
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(plain, words, " \t<>|;&=,()[]@\\");
  return {words.begin(), words.end()};
}

bool matches(const std::string& pattern, const std::string& path, int flags) {
  return fnmatch(pattern.c_str(), path.c_str(), flags) == 0;
}

constexpr uint64_t kMaxScriptBytes = 256 << 10;

// Empty if the file has nothing to do with compose files or images.
std::string read_script(const FileSystem& files, const std::string& path) {
  ErrorOr<std::string> bytes = files.read(path, kMaxScriptBytes);
  if (!bytes || bytes->find('\0') != std::string::npos) return "";
  const auto is_there = [&](std::string_view word) { return contains(*bytes, word); };
  if (!is_dockerfile(path) &&
      std::ranges::none_of(
          std::array{"compose", "COMPOSE", "envsubst", ".env", "snouty", "docker build",
                     "podman build", "buildx", "build-push-action", "--tag"},
          is_there))
    return "";
  if (is_compose_file(path, *bytes)) return "";
  const std::string text = normalize_source(std::move(*bytes)).text;
  std::string joined;
  joined.reserve(text.size() + 1);
  for (const StringRef line : llvm::split(text, '\n')) {
    if (line.ltrim().starts_with("#")) continue;
    joined += line;
    if (!line.ends_with("\\")) joined += '\n';
  }
  joined.resize(joined.rfind('\n') + 1);
  return joined;
}

}  // namespace

std::string with_stars_for_variables(std::string_view text) {
  StringRef line = text;
  std::string plain;
  while (!line.empty()) {
    if (line.starts_with("${") || line.starts_with("$(") || line.starts_with("{{")) {
      line = line.drop_until([](char c) { return c == '}' || c == ')'; }).ltrim("})");
      plain += '*';
    } else if (line.consume_front("$")) {
      line = line.drop_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
      plain += '*';
    } else {
      if (line.front() != '"' && line.front() != '\'') plain += line.front();
      line = line.drop_front();
    }
  }
  return plain;
}

bool may_be_script(std::string_view path) {
  return is_dockerfile(path) ||
         llvm::is_contained<std::string_view>(
             {"", ".sh", ".bash", ".mk", ".just", ".yml", ".yaml", ".py", ".nix"},
             extension_of(path));
}

const std::vector<std::string>& Scripts::Line::words() const {
  if (!split_text) split_text = words_of(text);
  return *split_text;
}

bool Scripts::Line::has(std::initializer_list<std::string_view> any) const {
  return std::ranges::any_of(words(), [&](const std::string& word) {
    return llvm::any_of(any,
                        [&](StringRef one) { return one.equals_insensitive(file_name_of(word)); });
  });
}

// By the end of its path, since a script may run in any folder.
bool Scripts::Line::names(const std::string& path) const {
  return std::ranges::any_of(words(), [&](StringRef word) {
    while (word.consume_front("../") || word.consume_front("./") || word.consume_front("/") ||
           word.consume_front("*/")) {
    }
    for (const char* ending : {".template", ".tmpl", ".in"}) word.consume_back(ending);
    return !word.starts_with("*") && matches("*/" + word.str(), path, 0);
  });
}

bool Scripts::Line::writes(const std::string& path) const {
  return (contains(text, ">") || has({"cp", "mv", "ln", "tee", "touch", "open"})) && names(path);
}

const std::vector<Scripts::Line>& Scripts::Script::lines() const {
  if (split_text.empty()) {
    for (const StringRef line : llvm::split(text, '\n')) split_text.push_back({line});
  }
  return split_text;
}

bool Scripts::Line::renders() const {
  if (!has({"compose", "docker-compose"}) || !has({"config"})) return false;
  const StringRef line = text;
  const size_t of_errors = line.count("2>/dev/null") + line.count("2> /dev/null");
  return has({"-o", "--output", "tee"}) ||
         (line.count('>') > of_errors && line.count("/dev/null") == of_errors);
}

bool Scripts::Script::rewrites(const std::string& compose_file, std::string_view word) const {
  const auto changes_word = [&](const Line& line) {
    const bool replaces =
        line.has({"sed", "perl", "awk", "yq"}) || contains(line.text, ".replace(");
    return line.has({"envsubst"}) || line.renders() || (replaces && contains(line.text, word));
  };
  return std::ranges::any_of(lines(), changes_word) &&
         std::ranges::any_of(lines(), [&](const Line& line) { return line.names(compose_file); });
}

bool Scripts::Script::makes_config_image() const {
  if (!is_dockerfile(path)) return false;
  bool is_bare =
      contains(file_name_of(path), "config") || file_name_of(parent_of(path)) == "config";
  for (const Line& line : lines()) {
    if (line.words().empty()) continue;
    const StringRef instruction = line.words().front();
    if (instruction.equals_insensitive("cmd") || instruction.equals_insensitive("entrypoint"))
      return false;
    is_bare = is_bare || (instruction.equals_insensitive("from") && line.has({"scratch"}));
  }
  return is_bare;
}

const std::vector<Scripts::Script>& Scripts::scripts() const {
  if (scripts_) return *scripts_;
  std::vector<Script> all(paths_.size());
  workers_.for_each("Reading scripts", all.size(), [&](size_t item, unsigned) {
    all[item] = {paths_[item], read_script(files_, paths_[item])};
  });
  std::erase_if(all, [](const Script& script) { return script.text.empty(); });
  return scripts_.emplace(std::move(all));
}

// From the nearest folder above the script in which the word names a compose file, or its folder.
void Scripts::add_nearest(const Script& script, const std::string& word,
                          std::span<const std::string> compose_files,
                          std::set<std::string>& found) const {
  const bool is_file = has_yaml_ending(word);
  if (!is_file && contains(word, "*")) return;
  for (std::string_view folder = parent_of(script.path); is_within(folder, root_);
       folder = parent_of(folder)) {
    const std::string named = absolute_path(folder, word);
    const std::string pattern = is_file ? named : join_path(named, "docker-compose.y*ml");
    bool is_here = false;
    for (const std::string& path : compose_files) {
      if (!matches(pattern, path, FNM_PATHNAME)) continue;
      found.insert(path);
      is_here = true;
    }
    if (is_here || named == folder || folder == root_) return;
  }
}

std::set<std::string> Scripts::shipped(std::span<const std::string> compose_files) const {
  std::set<std::string> found;
  for (const Script& script : scripts()) {
    const bool is_config = script.makes_config_image();
    if (!is_config && !StringRef(script.text).contains_insensitive("snouty")) continue;
    for (const Line& line : script.lines()) {
      std::span<const std::string> words = line.words();
      if (is_config && words.size() > 2 && line.has({"copy", "add"}) && !line.has({"--from"})) {
        words = words.subspan(1, words.size() - 2);
      } else if (!line.has({"snouty"})) {
        continue;
      }
      for (const std::string& word : words) add_nearest(script, word, compose_files, found);
    }
  }
  return found;
}

bool Scripts::may_fill_in(const std::string& compose_file, std::string_view variable) const {
  const std::string env_file = join_path(parent_of(compose_file), ".env");
  return std::ranges::any_of(scripts(), [&](const Script& script) {
    const auto sets_it = [&](const Line& line) {
      return line.writes(env_file) &&
             (line.has({"cp", "mv", "envsubst"}) || contains(script.text, variable));
    };
    return script.rewrites(compose_file, variable) || std::ranges::any_of(script.lines(), sets_it);
  });
}

bool Scripts::may_edit(const std::string& compose_file, std::string_view name) const {
  const auto adds = [&](const Line& line) {
    return (contains(line.text, ">>") &&
            Line{StringRef(line.text).rsplit(">>").second}.names(compose_file)) ||
           (line.has({"yq"}) && line.has({"-i", "--inplace"}) && line.names(compose_file));
  };
  return std::ranges::any_of(scripts(), [&](const Script& script) {
    return script.rewrites(compose_file, name) || std::ranges::any_of(script.lines(), adds);
  });
}

bool Scripts::may_turn_on(const std::string& profile) const {
  const auto turns_on = [&](const Line& line) {
    if (!contains(line.text, "--profile")) return false;
    // Cargo and the AWS client have that option too.
    const bool is_compose = StringRef(line.text).contains_insensitive("compose");
    return llvm::any_of(llvm::zip(line.words(), llvm::drop_begin(line.words())), [&](auto pair) {
      const auto& [option, value] = pair;
      return option == "--profile" &&
             (value == profile || (is_compose && matches(value, profile, 0)));
    });
  };
  return std::ranges::any_of(scripts(), [&](const Script& script) {
    return contains(script.text, kProfilesVariable) ||
           std::ranges::any_of(script.lines(), turns_on);
  });
}

bool Scripts::may_render(const std::string& compose_file) const {
  return std::ranges::any_of(scripts(), [&](const Script& script) {
    return std::ranges::any_of(script.lines(), &Line::renders) &&
           llvm::any_of(script.lines(), [&](const Line& line) { return line.names(compose_file); });
  });
}

bool Scripts::mention(std::string_view text) const {
  return std::ranges::any_of(scripts(),
                             [&](const Script& script) { return contains(script.text, text); });
}

bool Scripts::may_make(const std::string& path) const {
  const std::string_view name = file_name_of(path);
  if (!shell_texts_) {
    shell_texts_.emplace(paths_.size());
    workers_.for_each("Reading scripts", paths_.size(), [&](size_t item, unsigned) {
      // These name the files that they only read.
      if (has_yaml_ending(paths_[item]) || paths_[item].ends_with(".py")) return;
      if (ErrorOr<std::string> text = files_.read(paths_[item], kMaxScriptBytes))
        (*shell_texts_)[item] = std::move(*text);
    });
  }
  const auto makes_it = [&](StringRef text) {
    if (text.ltrim().starts_with("#") || !contains(text, name)) return false;
    const Line line{text};
    return line.writes(path) || (line.has({"-o", "-out", "-keyout", "--out", "--output",
                                           "ssh-keygen", "mkdir", "copy"}) &&
                                 (line.names(path) || line.names(path + '/')));
  };
  return std::ranges::any_of(*shell_texts_, [&](const std::string& text) {
    return contains(text, name) && llvm::any_of(llvm::split(text, '\n'), makes_it);
  });
}

// With no `context`, Docker's action builds from Git, where no ignore file counts.
bool Scripts::may_bypass_ignore_file() const {
  return mention(".dockerignore") || mention(".containerignore") || mention("--ignorefile") ||
         mention("defaultContext") || (mention("build-push-action") && !mention("context:"));
}

bool Scripts::may_write(const std::string& path) const {
  return std::ranges::any_of(scripts(), [&](const Script& script) {
    return std::ranges::any_of(script.lines(), [&](const Line& line) { return line.writes(path); });
  });
}

}  // namespace assertcat::compose
