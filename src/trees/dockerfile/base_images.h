// What can be said of an image by its name.
#pragma once

#include <string>
#include <string_view>

namespace assertcat::dockerfile {

// Without its tag, its digest, and Docker Hub's default prefixes.
[[nodiscard]] std::string repository_of(std::string_view image);

// An operating system, a toolchain or a server from a well-known publisher. Any other image may
// have been prepared for the platform.
[[nodiscard]] bool is_public_image(std::string_view image);

}  // namespace assertcat::dockerfile
