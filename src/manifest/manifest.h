// The file that the Python SDK loads when it is imported. docs/manifest.md has the format.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"

namespace assertcat {

// The SDK loads one subfolder only, so every language goes into this one.
inline constexpr std::string_view kManifestFolder = "python-a55e27ca7000";
inline constexpr std::string_view kManifestFile = "assertion_catalog.json";

struct Declaration {
  std::string message;
  Kind kind = Kind::kAlways;
  Location location;
  std::string function;
  std::string class_name;
  std::string guidance_type;  // "numeric", "boolean" or ""
  bool maximize = false;
  bool is_optional = false;  // a raw `sometimes` that need not be hit; `build` writes none
  std::string waiver;        // the user's reason why it need not be reached, if there is one

  [[nodiscard]] bool must_hit() const { return !is_optional && traits_of(kind).must_hit; }
  bool operator==(const Declaration&) const = default;
};

// Each message once, from its first site that is not left out. `sites` is in path order.
[[nodiscard]] std::vector<Declaration> declarations_of(std::span<const Site> sites);

// Those that are waived, or else those that are not.
enum class Waived { kNo, kYes };
[[nodiscard]] std::string format_manifest(std::span<const Declaration> declarations,
                                          Waived waived = Waived::kNo);

// Also reads the wrapped records that the platform's scanner writes. Throws Error, naming `name`
// and the line.
[[nodiscard]] std::vector<Declaration> parse_manifest(std::string_view text,
                                                      const std::string& name);

// Atomically replaces the manifest below `folder`, on the host, and gives the file's path. Throws
// Error if it cannot, or if the folder has another subfolder, which the SDK might load instead.
std::string write_manifest(const std::string& folder, std::span<const Declaration> declarations);

// `path`, on the host, is the folder that was written, its subfolder or the file. Throws Error.
[[nodiscard]] std::vector<Declaration> read_manifest(const std::string& path);

}  // namespace assertcat
