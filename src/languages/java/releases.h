// A multi-release JAR holds copies of a class for several releases of Java, and a JVM loads one.
#pragma once

#include <span>
#include <string_view>

#include "model/catalog.h"

namespace assertcat::java {

inline constexpr std::string_view kJarManifest = "META-INF/MANIFEST.MF";

struct ScannedEntry {
  std::string_view name;
  Catalog catalog;
  int release = 0;  // of a class: the oldest Java that can load it
};

// Whether the entry lies under META-INF/versions/N.
[[nodiscard]] bool is_versioned(std::string_view name);

// Drops what was found in copies that no JVM loads, and leaves a site out of the manifest unless
// every copy that may be loaded has its message. `jar_manifest` is the text of kJarManifest.
void choose_releases(std::span<ScannedEntry> entries, std::string_view jar_manifest);

// For a copy that lies loose in a folder, where no JVM chooses it.
void leave_out_copy(Catalog& catalog);

}  // namespace assertcat::java
