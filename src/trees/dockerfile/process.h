// What one command of a RUN step works on.
#pragma once

#include <deque>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "trees/dockerfile/plan.h"
#include "trees/dockerfile/unknown_paths.h"

namespace assertcat::dockerfile {

using Words = std::span<const std::string>;

// The stage that a RUN step changes.
struct Workspace {
  FileTree& files;
  History& history;
  std::deque<RanCommand>& commands;
  const Step* step;
  std::string_view manifest_file;
  BaseImage base;
};

struct Process {
  Workspace& stage;
  Words arguments;  // the program first
  std::string working_directory;
  bool is_certain;  // that it runs

  [[nodiscard]] std::string path_of(std::string_view word) const {
    std::string path = absolute_word(working_directory, word);
    if (!is_known(path) || word.find("..") == std::string_view::npos) return path;
    // It leads up from where a link has led.
    return stage.files.look_up(join_path(working_directory, word), FollowLast::kNo).path;
  }
};

// mkdir, cp, mv, ln, install, touch, chmod, chown, rm and rmdir. False for any other program.
bool run_file_command(const Process& process);

// Any program that is not followed: says what it may have done. Gives what it prints, as a mark.
char run_other_program(const Process& process, const RanCommand& command);

// For a step that may have done anything.
void give_up(Workspace& stage, std::string cause);

}  // namespace assertcat::dockerfile
