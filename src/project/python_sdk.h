#pragma once

#include "project/project.h"

namespace assertcat {

// Those among the entries of `walked`, by folder.
[[nodiscard]] std::vector<PythonSdk> find_python_sdks(const FileSystem& files, const Walk& walked);

}  // namespace assertcat
