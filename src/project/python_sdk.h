#pragma once

#include "project/project.h"

namespace assertcat {

// Looks among the entries of `walked`.
[[nodiscard]] PythonSdk find_python_sdk(const FileSystem& files, const Walk& walked);

}  // namespace assertcat
