// The images that scripts and pipelines build: by `docker build`, or by Docker's GitHub action.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "project/compose/fields.h"
#include "project/compose/scripts.h"
#include "support/text.h"
#include "trees/dockerfile/plan.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using llvm::StringRef;

// Its paths are as written.
std::optional<ScriptedBuild> read_command(llvm::ArrayRef<StringRef> words) {
  const auto* verb = llvm::find(words, "build");
  if (verb == words.begin() || verb == words.end() ||
      !llvm::is_contained({"docker", "podman", "buildah", "buildx", "image", "*"},
                          verb[-1].ltrim("@(")) ||
      llvm::is_contained(words, "compose")) {
    return std::nullopt;
  }
  ScriptedBuild build;
  for (const auto* word = verb + 1; word != words.end(); ++word) {
    if (!word->starts_with("-")) {
      build.context = word->rtrim(')');
      continue;
    }
    auto [option, value] = word->split('=');
    const bool stands_alone = llvm::is_contained(
        {"-q", "--quiet", "--load", "--push", "--pull", "--no-cache", "--rm", "--force-rm"},
        option);
    if (value.empty() && !stands_alone && word + 1 != words.end()) value = *++word;
    if (option == "-f" || option == "--file") build.dockerfile = value;
    if (option == "-t" || option == "--tag") build.tags.push_back(value.str());
    if (option == "--target") build.target = value;
  }
  return build.tags.empty() ? std::nullopt : std::optional(std::move(build));
}

void add_commands(StringRef line, std::vector<ScriptedBuild>& builds) {
  llvm::SmallVector<StringRef> commands;
  llvm::SplitString(line, commands, ";&|>");
  std::string folder;
  for (const StringRef command : commands) {
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(command, words, " \t\\");
    if (words.size() > 1 && words.end()[-2].ltrim("@(") == "cd") folder = words.back();
    std::optional<ScriptedBuild> build = read_command(words);
    if (!build) continue;
    if (!folder.empty()) {
      build->context = join_path(folder, build->context);
      if (!build->dockerfile.empty()) build->dockerfile = join_path(folder, build->dockerfile);
    }
    builds.push_back(std::move(*build));
  }
}

// Takes one line of the action's step. `key` is the last that was seen.
void add_input(StringRef line, std::string& key, ScriptedBuild& build) {
  StringRef value = line;
  if (line.contains(": ") || line.ends_with(":")) {
    key = line.split(':').first;
    value = line.split(':').second.trim();
  }
  if (key == "context") {
    build.context = value;
    build.is_from_git = false;
  }
  if (key == "file") build.dockerfile = value;
  if (key == "target") build.target = value;
  if (key != "tags" || value.starts_with("|") || value.starts_with(">")) return;
  for (const StringRef tag : llvm::split(value, ',')) build.tags.push_back(tag.trim().str());
}

// The only one whose path ends as `written` does after its last variable.
std::string only_one_like(StringRef written, std::span<const std::string> dockerfiles) {
  if (written.contains('*')) written = written.rsplit("*/").second;
  if (written.empty()) return "";
  const std::string ending = absolute_path("/", written);
  const auto fits = [&](const std::string& path) { return path.ends_with(ending); };
  return llvm::count_if(dockerfiles, fits) == 1 ? *llvm::find_if(dockerfiles, fits) : "";
}

}  // namespace

std::vector<ScriptedBuild> Scripts::Script::builds() const {
  std::vector<ScriptedBuild> found;
  std::optional<std::string> key;  // set within the action's step
  if (!contains(text, "build")) return found;
  for (const Line& line : lines()) {
    if (key ? line.words().empty() : !contains(line.text, "build")) continue;
    const std::string plain = with_stars_for_variables(StringRef(line.text).trim());
    if (plain.starts_with("- ")) key.reset();
    if (contains(plain, "docker/build-push-action")) {
      found.push_back({.context = ".", .is_from_git = true});
      key.emplace();
    } else if (key) {
      add_input(plain, *key, found.back());
    } else {
      add_commands(plain, found);
    }
  }
  return found;
}

std::vector<ScriptedBuild> Scripts::builds(std::span<const std::string> dockerfiles) const {
  std::vector<ScriptedBuild> found;
  for (const Script& script : scripts()) {
    std::vector<ScriptedBuild> own = script.builds();
    if (own.empty()) continue;
    const bool moves = llvm::any_of(script.lines(), [](const Line& line) {
      return line.has({"cd", "pushd", "working-directory:"}) && !line.has({"build"});
    });
    for (ScriptedBuild& build : own) {
      const std::string file = build.dockerfile.empty() ? join_path(build.context, "Dockerfile")
                                                        : std::exchange(build.dockerfile, "");
      const std::string context = std::exchange(build.context, "");
      // It runs in the nearest folder from which its Dockerfile is found.
      for (std::string_view folder = parent_of(script.path);
           !moves && build.dockerfile.empty() && is_within(folder, root_) && folder.size() > 1;
           folder = parent_of(folder)) {
        if (!llvm::is_contained(dockerfiles, absolute_path(folder, file))) continue;
        build.dockerfile = absolute_path(folder, file);
        if (!context.empty() && !contains(context, "*"))
          build.context = absolute_path(folder, context);
      }
      if (build.dockerfile.empty()) build.dockerfile = only_one_like(file, dockerfiles);
      if (contains(build.target, "*")) build.target.clear();
      if (!build.dockerfile.empty()) found.push_back(std::move(build));
    }
  }
  return found;
}

bool Scripts::confirm_context(const dockerfile::BuildRequest& build,
                              std::span<const std::string> dockerfiles) const {
  // A compose file states it, or it is the one of a plain `docker build .`.
  bool is_stated = build.arguments.has_value() || parent_of(build.dockerfile) == build.context;
  for (const ScriptedBuild& each : builds(dockerfiles)) {
    if (each.dockerfile != build.dockerfile) continue;
    if (each.is_from_git || each.context != build.context) return false;
    is_stated = true;
  }
  return is_stated && !may_bypass_ignore_file();
}

}  // namespace assertcat::compose
