#include "run/backends/common/old_go_sdk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "support/text.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

// By the list of modules that Go's linker leaves in a program.
bool has_old_sdk(const std::string& path) {
  constexpr std::string_view kDependency = "\ndep\tgithub.com/antithesishq/antithesis-sdk-go\tv0.";
  if (!llvm::sys::fs::can_execute(path)) return false;
  const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                                /*RequiresNullTerminator=*/false);
  if (!file) return false;
  const llvm::StringRef bytes = (*file)->getBuffer();
  const size_t at = find_bytes(bytes, kDependency);
  if (at == std::string_view::npos) return false;
  llvm::StringRef version = bytes.substr(at + kDependency.size());
  unsigned minor = 0;
  return !version.consumeInteger(10, minor) && minor < 8;
}

}  // namespace

bool OldGoSdkFinder::is_named_in(std::span<const std::string> arguments,
                                 const std::string& working_folder, std::string_view search_path) {
  llvm::SmallVector<llvm::StringRef> words = {arguments.front()};
  for (const std::string& argument : arguments.subspan(1)) {
    llvm::SplitString(argument, words, " \t\n;&|()'\"");
  }
  for (const llvm::StringRef word : words) {
    llvm::SmallVector<llvm::StringRef> folders = {working_folder};
    if (!word.contains('/')) llvm::SplitString(search_path, folders, ":");
    for (const llvm::StringRef folder : folders) {
      const auto [program, is_new] = programs_.try_emplace(join_path(folder, word));
      if (is_new) program->second = has_old_sdk(program->first);
      if (program->second) return true;
    }
  }
  return false;
}

}  // namespace assertcat::run
