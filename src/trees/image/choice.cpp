#include "trees/image/choice.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::image {
namespace {

constexpr size_t kShortIdLength = 12;

// Without what container engines add to the name that a user gave.
llvm::StringRef short_name(llvm::StringRef name) {
  name.consume_front("localhost/");
  name.consume_front("docker.io/");
  name.consume_front("library/");
  name.consume_back(":latest");
  return name;
}

bool has_name(const Description& image, llvm::StringRef wanted) {
  llvm::StringRef id = wanted;
  id.consume_front("sha256:");
  return wanted.empty() || (id.size() >= kShortIdLength && image.id.starts_with(id)) ||
         llvm::any_of(image.names, [&](const std::string& name) {
           return short_name(name) == short_name(wanted);
         });
}

// "linux/arm64" also fits "linux/arm64/v8".
bool has_platform(const Description& image, const std::string& wanted) {
  return wanted.empty() || is_within(image.platform, wanted);
}

std::vector<const Description*> fitting(std::span<const Description> images,
                                        const Request& request) {
  std::vector<const Description*> fit;
  std::vector<const Description*> exact;
  for (const Description& image : images) {
    if (!has_name(image, request.name) || !has_platform(image, request.platform)) continue;
    fit.push_back(&image);
    if (image.platform == request.platform) exact.push_back(&image);
  }
  return exact.empty() ? fit : exact;
}

// The shortest options that choose it.
std::string options_for(const Description& image, std::span<const Description> images,
                        const std::string& file) {
  const std::string id = image.id.substr(0, kShortIdLength);
  const std::string name = image.names.empty() ? "" : image.names.front();
  Request request{.name = name};
  if (fitting(images, request).size() > 1) request.platform = image.platform;
  if (fitting(images, request).size() > 1) request = {.name = id};
  return fmt::format(
      "--image {}{}", shell_word(request.name.empty() ? file : file + ":" + request.name),
      request.platform.empty() ? " (" + image.platform + ")" : " --platform " + image.platform);
}

}  // namespace

const Description& choose(std::span<const Description> images, const Request& request) {
  const std::vector<const Description*> fit = fitting(images, request);
  if (fit.size() == 1) {
    const Description& image = *fit.front();
    if (request.platform.empty() && !image.missing_for_amd64.empty() &&
        !has_platform(image, "linux/amd64")) {
      throw Error(fmt::format(
          "its image for linux/amd64, which Antithesis runs, is incomplete: {} is missing. Pull or "
          "build that platform and save it again, or give --platform {}",
          image.missing_for_amd64.substr(1), image.platform));
    }
    return image;
  }

  std::vector<std::string> choices;
  for (const Description& image : images) {
    if (fit.empty() || llvm::is_contained(fit, &image)) {
      choices.push_back(options_for(image, images, request.file));
    }
  }
  const std::string fault =
      fit.empty() ? fmt::format("it holds no image{}{}",
                                request.name.empty() ? "" : " named " + in_quotes(request.name),
                                request.platform.empty() ? "" : " for " + request.platform)
                  : fmt::format("it holds {} images", fit.size());
  throw Error(fmt::format("{}. Say which: {}", fault, llvm::join(choices, ", or ")));
}

}  // namespace assertcat::image
