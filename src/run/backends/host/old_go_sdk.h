// The Go SDK before 0.8.0 logs nothing unless it can truncate its log, so a terminal will not do.
#pragma once

#include <map>
#include <span>
#include <string>

namespace assertcat::run {

class OldGoSdkFinder {
 public:
  // Whether a word of these arguments names a program that was built with such an SDK.
  bool is_named_in(std::span<const std::string> arguments, const std::string& working_folder,
                   std::string_view search_path);

 private:
  std::map<std::string, bool> programs_;
};

// Throws Error if such an SDK complained, in the file at `output_path`, of this terminal.
void require_sdk_was_heard(const std::string& output_path, const std::string& terminal_path);

}  // namespace assertcat::run
