#include "project/entry_point.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "trees/path.h"

namespace assertcat {
namespace {

bool is_init_or_option(llvm::StringRef word) {
  return word.starts_with("-") ||
         llvm::StringSwitch<bool>(file_name_of(word))
             .Cases("exec", "tini", "tini-static", "dumb-init", "catatonit", true)
             .Default(false);
}

bool only_starts_the_next(llvm::StringRef word) {
  if (is_init_or_option(word) || word.contains('=')) return true;
  return llvm::StringSwitch<bool>(llvm::StringRef(file_name_of(word)).rtrim("0123456789."))
      .Cases("sh", "bash", "dash", "ash", "zsh", "busybox", "env", true)
      .Cases("python", "pypy", "node", "ruby", "perl", true)
      .Default(false);
}

}  // namespace

std::vector<std::string> main_program_of(const ImageConfig& config) {
  std::vector<std::string> words;
  bool is_script = false;
  for (const auto* arguments : {&config.entrypoint, &config.command}) {
    for (const std::string& argument : *arguments) {
      llvm::SmallVector<llvm::StringRef> parts;
      llvm::SplitString(argument, parts, is_script ? " \t\n\"';" : "");
      for (const llvm::StringRef part : parts) {
        if (!words.empty() || !only_starts_the_next(part)) words.push_back(part.str());
      }
      is_script = words.empty() && argument.starts_with('-') && argument.ends_with('c');
    }
  }
  // `assertcat register` becomes the program after its "--".
  if (words.size() > 1 && file_name_of(words[0]) == "assertcat" && words[1] == "register") {
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end()) return main_program_of({.command = {dashes + 1, words.end()}});
  }
  return words;
}

std::vector<std::string> exact_arguments_of(const ImageConfig& config) {
  std::vector<std::string> words = config.entrypoint;
  words.insert(words.end(), config.command.begin(), config.command.end());
  if (words.size() > 2 && words[0].ends_with("sh") && words[1] == "-c") {
    const std::string script = words[2];
    if (script.find_first_of("$;&|<>(){}`\"'\\\n*?~#") != std::string::npos) return {};
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SplitString(script, parts);
    words = {parts.begin(), parts.end()};
  }
  words.erase(words.begin(), std::ranges::find_if_not(words, is_init_or_option));
  return words;
}

std::vector<std::vector<std::string>> started_commands_of(const ImageConfig& config) {
  const std::vector<std::string> exact = exact_arguments_of(config);
  std::vector<std::vector<std::string>> commands = {
      config.entrypoint.empty() ? config.command : config.entrypoint, exact};
  const auto dashes = std::ranges::find(exact, "--");
  if (dashes != exact.end() && file_name_of(exact[0]) == "assertcat") {
    llvm::append_range(commands, started_commands_of({.command = {dashes + 1, exact.end()}}));
  }
  std::erase(commands, std::vector<std::string>());
  return commands;
}

}  // namespace assertcat
