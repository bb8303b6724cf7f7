// An overlay would take fewer mounts, but it hides what is mounted below /usr/lib, and a user
// namespace refuses it where there is any such thing.
#include "run/backends/host/library_mount.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <filesystem>

#include <fmt/core.h>

#include "run/backends/host/namespaces.h"
#include "run/system.h"
#include "run/voidstar/voidstar.h"

namespace assertcat::run {
namespace {

namespace host = std::filesystem;

void bind_mount(const host::path& source, const host::path& target) {
  const bool is_folder = host::is_directory(source);
  checked(is_folder ? mkdir(target.c_str(), 0755) : mknod(target.c_str(), S_IFREG | 0644, 0),
          "make " + target.string());
  checked(mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr),
          "mount " + target.string());
}

}  // namespace

void hide_voidstar() {
  enter_namespace(CLONE_NEWNS, "mount");
  checked(mount(nullptr, "/", nullptr, MS_SLAVE | MS_REC, nullptr), "keep mounts from the machine");
  const host::path folder = host::path(kVoidstarPath).parent_path();
  const Descriptor covered(
      checked(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), "open " + folder.string()));
  checked(mount("assertcat", folder.c_str(), "tmpfs", 0, "mode=755"), "mount " + folder.string());
  for (const auto& entry :
       host::directory_iterator(fmt::format("/proc/self/fd/{}", covered.get()))) {
    const host::path target = folder / entry.path().filename();
    if (target == kVoidstarPath || target == kVoidstarFolder) continue;
    entry.is_symlink() ? host::copy_symlink(entry.path(), target)
                       : bind_mount(entry.path(), target);
  }
}

void mount_voidstar(const std::string& folder) {
  hide_voidstar();
  const Descriptor library = open_to_append(kVoidstarPath);
  write_all(library, voidstar_library());
  checked(fchmod(library.get(), 0555), "share libvoidstar.so");
  bind_mount(folder, kVoidstarFolder);
}

}  // namespace assertcat::run
