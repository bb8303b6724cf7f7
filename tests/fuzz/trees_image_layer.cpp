// One layer, applied twice so that its whiteouts and links have something to meet. Every file must
// then give the same bytes, whether they were kept or are read again.
// Seeds: `python tests/e2e/saved_images.py FOLDER`.
#include <cstdlib>

#include "support/error.h"
#include "trees/image/layered_file_system.h"
#include "trees/path.h"

namespace assertcat::image {
namespace {

std::string dump(const FileSystem& files, const std::string& folder) {
  std::string text;
  const auto entries = files.list(folder);
  for (const auto& [name, type] : *entries) {
    const std::string path = join_path(folder, name);
    text += path;
    if (type == FileType::kDirectory) text += dump(files, path);
    if (type == FileType::kSymlink) text += *files.read_link(path);
    if (const auto bytes = files.read(path, kMiB)) text += *bytes;
  }
  return text;
}

std::string dump_layer(std::string_view bytes, Keep keep) {
  Intake intake{.retention = {std::make_shared<Scratch>(""), keep,
                              [](auto path, auto, auto) { return path.ends_with(".py"); }}};
  const Blob blob{.size = bytes.size(), .reopen = [bytes] { return stream_of_bytes(bytes); }};
  const auto layer = std::make_shared<Layer>(blob, blob.reopen(), intake);
  LayeredFileSystem files;
  files.apply(layer);
  files.apply(layer);
  return dump(files, "/");
}

}  // namespace
}  // namespace assertcat::image

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace assertcat;
  try {
    const std::string_view bytes(data, size);
    if (image::dump_layer(bytes, image::Keep::kLikelyFiles) !=
        image::dump_layer(bytes, image::Keep::kHeads)) {
      std::abort();
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
