#include "trees/image/description.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/json_error.h"
#include "support/text.h"
#include "trees/image/digest.h"
#include "trees/image/saved_image.h"

namespace assertcat::image {
namespace {

using nlohmann::json;
using Strings = std::vector<std::string>;

constexpr const char* kDockerManifest = "/manifest.json";
constexpr const char* kOciIndex = "/index.json";
constexpr int kMaxJsonDepth = 100;

// Go writes null where it has nothing, so null counts as absent.
template <class T>
T optional_field(const json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? T() : found->get<T>();
}

std::string text_field(const json& object, const char* key) {
  return optional_field<std::string>(object, key);
}

class DocumentError : public Error {
 public:
  DocumentError(const std::string& path, std::string_view cause)
      : Error(fmt::format("{}: {}", path.substr(1), cause)) {}
};

// Gives the document to `use`. A fault names the innermost document.
void with_document(const SavedImage& saved, const std::string& path,
                   llvm::function_ref<void(const json&)> use) {
  try {
    use(json::parse(saved.document(path), [](int depth, json::parse_event_t, json&) {
      if (depth > kMaxJsonDepth) throw Error("it is nested too deeply");
      return true;
    }));
  } catch (const json::exception& error) {
    throw DocumentError(path, json_error_text(error));
  } catch (const DocumentError&) {
    throw;
  } catch (const Error& error) {
    throw DocumentError(path, error.what());
  }
}

// Attestations are listed like images, and a type that is not known is to be ignored.
bool may_be_image(const json& descriptor) {
  const std::string type = text_field(descriptor, "mediaType");
  return !optional_field<json>(descriptor, "annotations").contains("vnd.docker.reference.type") &&
         (type.empty() || contains(type, ".image.manifest.") || contains(type, ".image.index.") ||
          contains(type, ".distribution.manifest."));
}

// Of a descriptor's platform, or of a configuration.
bool says_amd64(const json& object) {
  return text_field(object, "os") == "linux" && text_field(object, "architecture") == "amd64";
}

// What the lists above an image say of it.
struct Listing {
  Strings names;
  std::string variant;  // of its platform, which older configurations leave out
  bool is_one_of_the_platforms = false;
  bool is_amd64 = false;

  [[nodiscard]] Listing with(const json& descriptor) const {
    const json platform = optional_field<json>(descriptor, "platform");
    Listing listing{names, text_field(platform, "variant"),
                    is_one_of_the_platforms || descriptor.contains("platform"),
                    says_amd64(platform)};
    const json annotations = optional_field<json>(descriptor, "annotations");
    for (const char* key : {"io.containerd.image.name", "org.opencontainers.image.ref.name"}) {
      if (annotations.contains(key)) listing.names.push_back(text_field(annotations, key));
    }
    return listing;
  }
};

std::string platform_of(const json& config, const Listing& listing) {
  std::string variant = text_field(config, "variant");
  if (variant.empty()) variant = listing.variant;
  return fmt::format("{}/{}{}{}", text_field(config, "os"), text_field(config, "architecture"),
                     variant.empty() ? "" : "/", variant);
}

Strings diff_ids_of(const json& rootfs, size_t layer_count) {
  if (const std::string type = text_field(rootfs, "type"); !type.empty() && type != "layers") {
    throw Error(fmt::format("its rootfs has the unknown type {}", in_quotes(type)));
  }
  auto diff_ids = optional_field<Strings>(rootfs, "diff_ids");
  if (diff_ids.size() != layer_count) {
    throw Error(fmt::format("it describes {}, but the manifest lists {}",
                            counted(diff_ids.size(), "layer"), layer_count));
  }
  return diff_ids;
}

ImageConfig config_of(const json& settings) {
  ImageConfig config{.user = text_field(settings, "User"),
                     .entrypoint = optional_field<Strings>(settings, "Entrypoint"),
                     .command = optional_field<Strings>(settings, "Cmd"),
                     .working_directory = text_field(settings, "WorkingDir")};
  for (const std::string& variable : optional_field<Strings>(settings, "Env")) {
    const auto [name, value] = llvm::StringRef(variable).split('=');
    config.environment[name.str()] = value;
  }
  return config;
}

class ImageList {
 public:
  explicit ImageList(const SavedImage& saved) : saved_(saved) {}

  void add_docker_manifest(const json& manifest) {
    for (const json& image : manifest.get_ref<const json::array_t&>()) {
      count_manifest();
      auto layers = optional_field<Strings>(image, "Layers");
      for (std::string& layer : layers) layer = clean_path(layer);
      add_image(clean_path(image.at("Config").get<std::string>()), layers,
                {optional_field<Strings>(image, "RepoTags")});
    }
  }

  void add_index(const json& index, const Listing& above) {
    for (const json& descriptor : optional_field<json>(index, "manifests")) {
      count_manifest();
      if (!may_be_image(descriptor)) continue;
      // An index lists every platform, though only those that were pulled are saved.
      const std::string path = path_of_digest(descriptor.at("digest").get<std::string>());
      if (is_missing(path)) {
        if (above.with(descriptor).is_amd64) missing_for_amd64 = path;
        continue;
      }
      with_document(saved_, path,
                    [&](const json& listed) { add_listed(listed, above.with(descriptor)); });
    }
  }

  std::vector<Description> images;
  std::string missing;  // a blob that is listed but absent
  std::string missing_for_amd64;

 private:
  bool is_missing(const std::string& path) {
    if (saved_.has(path)) return false;
    missing = path;
    return true;
  }

  void add_listed(const json& listed, Listing listing) {
    if (listed.contains("manifests")) {
      listing.is_one_of_the_platforms = true;
      add_index(listed, listing);
      return;
    }
    const json& config = listed.at("config");
    const std::string type = text_field(config, "mediaType");
    if (!type.empty() && !type.ends_with(".image.config.v1+json") &&
        !type.ends_with(".container.image.v1+json")) {
      return;
    }
    Strings layers;
    for (const json& layer : optional_field<json>(listed, "layers")) {
      if (text_field(layer, "mediaType").ends_with("json")) return;  // a signature
      layers.push_back(path_of_digest(layer.at("digest").get<std::string>()));
    }
    const std::string config_path = path_of_digest(config.at("digest").get<std::string>());
    // containerd keeps the manifests of the platforms that were not pulled, without their blobs.
    const auto lacks = [this](const std::string& path) { return is_missing(path); };
    if (listing.is_one_of_the_platforms && (lacks(config_path) || llvm::any_of(layers, lacks))) {
      if (!listing.is_amd64 && saved_.has(config_path)) {
        with_document(saved_, config_path,
                      [&](const json& document) { listing.is_amd64 = says_amd64(document); });
      }
      if (listing.is_amd64) missing_for_amd64 = missing;
      return;
    }
    add_image(config_path, layers, listing);
  }

  void add_image(const std::string& config_path, const Strings& layers, const Listing& listing) {
    const std::string digest = digest_in_path(config_path).value_or(":" + config_path.substr(1));
    Description image{.id = digest.substr(digest.find(':') + 1), .names = listing.names};
    if (const auto known = std::ranges::find(images, image.id, &Description::id);
        known != images.end()) {
      llvm::append_range(known->names, listing.names);
      return;
    }
    with_document(saved_, config_path, [&](const json& config) {
      image.platform = platform_of(config, listing);
      image.config = config_of(optional_field<json>(config, "config"));
      image.config.platform = image.platform;
      const Strings diff_ids = diff_ids_of(config.at("rootfs"), layers.size());
      for (const auto& [path, diff_id] : llvm::zip(layers, diff_ids)) {
        image.layers.push_back({path, diff_id});
      }
    });
    if (image.platform != "unknown/unknown") images.push_back(std::move(image));
  }

  void count_manifest() {
    if (++manifests_ <= kMaxManifests) return;
    throw PastLimit(fmt::format("it lists more manifests than the limit of {}", kMaxManifests));
  }

  const SavedImage& saved_;
  size_t manifests_ = 0;
};

std::string why_no_manifest(const SavedImage& saved) {
  const std::string cause = "it has neither a manifest.json nor an index.json";
  const std::string& last = saved.last_member();
  if (last.starts_with("/blobs/") || last.ends_with(".tar") || digest_in_path(last)) {
    return fmt::format("{}, and may be cut off after {}", cause, last.substr(1));
  }
  return cause + ". Make one with `docker save`; for an unpacked file system, use --root";
}

}  // namespace

std::vector<Description> describe_images(const SavedImage& saved) {
  if (!saved.has(kDockerManifest) && !saved.has(kOciIndex)) throw Error(why_no_manifest(saved));
  ImageList docker(saved);
  if (saved.has(kDockerManifest)) {
    with_document(saved, kDockerManifest,
                  [&](const json& manifest) { docker.add_docker_manifest(manifest); });
  }
  ImageList oci(saved);
  if (saved.has(kOciIndex)) {
    with_document(saved, kOciIndex, [&](const json& index) { oci.add_index(index, {}); });
  }
  // Docker 25 and later write both. Only the index can hold several platforms of one image.
  std::vector<Description>& images =
      oci.images.size() > docker.images.size() ? oci.images : docker.images;
  if (images.empty()) {
    throw Error(oci.missing.empty() ? "it holds no image"
                                    : fmt::format("{}: it is missing", oci.missing.substr(1)));
  }
  for (Description& image : images) image.missing_for_amd64 = oci.missing_for_amd64;
  return std::move(images);
}

}  // namespace assertcat::image
