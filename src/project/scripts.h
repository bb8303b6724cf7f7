// Which Python runs each script that concerns the platform, and what it would make of it.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "project/project.h"

namespace assertcat {

// Notes the files that may import the SDK as the scan reads them, so that no other is read twice.
class SdkImporters {
 public:
  // Any thread may call.
  void observe(const std::string& real_path, std::string_view bytes);
  [[nodiscard]] std::set<std::string> take();

 private:
  std::mutex mutex_;
  std::set<std::string> paths_;
};

[[nodiscard]] python::SdkPlaces find_python_sdks(const FileSystem& files, const Walk& walked);

// Needs the commands and the SDK's places and importers.
void add_script_faults(const Walk& system, const Workers& workers, Project& found);

}  // namespace assertcat
