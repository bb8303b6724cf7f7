// What a saved image's JSON documents say: Docker's manifest.json, or an OCI index.
#pragma once

#include <string>
#include <vector>

#include "model/image_config.h"

namespace assertcat::image {

class SavedImage;

// One image, for one platform.
struct Description {
  struct LayerName {
    std::string path;  // of its member
    std::string diff_id;
  };

  std::string id;  // the hex digest of its configuration
  std::vector<std::string> names;
  std::string platform;  // "linux/amd64" or "linux/arm/v7"
  ImageConfig config;
  std::vector<LayerName> layers;  // lowest first
  // A blob that the archive lacks of an amd64 image that it lists; empty if there is none.
  std::string missing_for_amd64;
};

// At least one. Throws Error.
[[nodiscard]] std::vector<Description> describe_images(const SavedImage& saved);

}  // namespace assertcat::image
