// A saved image, as from a pipe. Digests would turn every change to a layer away, so they are not
// checked here. Seeds: `python tests/e2e/saved_images.py FOLDER`.
#include "support/error.h"
#include "trees/image/choice.h"
#include "trees/image/saved_image.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace assertcat;
  image::Intake intake{.retention = {std::make_shared<image::Scratch>(""),
                                     image::Keep::kLikelyFiles,
                                     [](auto path, auto, auto) { return path.ends_with(".py"); }}};
  try {
    const image::SavedImage saved(image::stream_of_bytes({data, size}), intake);
    const std::vector<image::Description> images = describe_images(saved);
    for (const auto& layer : choose(images, {}).layers) std::ignore = saved.layer(layer.path);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
