// Nearly all the Python in an image is installed packages that have nothing to do with the SDK. One
// that does not reach it through its imports can call no wrapper and change no constant of the
// user.
#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "languages/python/program/file.h"
#include "support/workers.h"

namespace assertcat::python {

// The name by which the file's package is imported; "" if it is not where packages are installed.
[[nodiscard]] std::string_view installed_package_of(std::string_view real_path);

// Of the `installed` files, those whose package imports the SDK, a file of the user's that does, or
// another such package. The user's files have been prefiltered.
[[nodiscard]] std::vector<const SourceFile*> reaching_the_sdk(
    const FileSystem& file_system, std::span<const SourceFile* const> installed,
    const std::deque<File>& users_files, const Workers& workers, Catalog& catalog);

}  // namespace assertcat::python
