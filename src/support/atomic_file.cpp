#include "support/atomic_file.h"

#include <random>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include "support/error.h"

namespace assertcat {

void write_file_atomically(const std::string& path, std::string_view bytes,
                           const std::string& staging_folder) {
  namespace sys = llvm::sys;
  const auto check = [&](std::error_code error) {
    if (error) throw Error(fmt::format("cannot write {}: {}", path, error.message()));
  };
  const std::string folder =
      sys::path::has_parent_path(path) ? sys::path::parent_path(path).str() : ".";
  const auto make_folder = [&] {
    check(sys::fs::create_directories(folder, /*IgnoreExisting=*/true, sys::fs::all_all));
  };
  if (staging_folder.empty()) make_folder();

  const std::string staged =
      fmt::format("{}/.assertcat-{:x}.tmp", staging_folder.empty() ? folder : staging_folder,
                  std::random_device()());
  int descriptor = -1;
  check(sys::fs::openFileForWrite(staged, descriptor, sys::fs::CD_CreateNew));
  llvm::FileRemover remover(staged);
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << bytes;
  stream.close();
  const std::error_code write_error = stream.error();
  stream.clear_error();
  check(write_error);

  make_folder();
  check(sys::fs::rename(staged, path));
  remover.releaseFile();
}

}  // namespace assertcat
