// Gives this process, and all that it starts from now on, a /usr/lib of its own in a new mount
// namespace. It holds what the machine's does, less any libvoidstar.so. The machine's is not
// changed.
#pragma once

#include <string>

namespace assertcat::run {

// The caller has one thread. Each throws Error.
void hide_voidstar();
// With ours in its place, and the `folder` of its VoidstarLog.
void mount_voidstar(const std::string& folder);

}  // namespace assertcat::run
