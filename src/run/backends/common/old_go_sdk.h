// The Go SDK before 0.8.0 logs nothing unless it can truncate its log, so a terminal will not do.
// That matters only to a program without cgo, or where there is no libvoidstar.so.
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

}  // namespace assertcat::run
