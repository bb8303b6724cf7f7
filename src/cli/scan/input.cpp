#include "cli/scan/input.h"

#include <array>
#include <utility>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include "support/error.h"
#include "support/text.h"
#include "trees/disk/disk.h"
#include "trees/image/image.h"
#include "trees/path.h"
#include "walk/likely_reads.h"

namespace assertcat::cli {
namespace {

std::string host_working_directory() {
  llvm::SmallString<256> path;
  if (const std::error_code error = llvm::sys::fs::current_path(path)) {
    throw Error(fmt::format("cannot find the working directory: {}", error.message()));
  }
  return std::string(path);
}

image::Keep bytes_to_keep(const Input& input) {
  if (!input.reads_sources) return image::Keep::kHeads;
  return input.no_shortcuts ? image::Keep::kOnlyFromPipe : image::Keep::kLikelyFiles;
}

std::vector<Tree> open_images(const Input& input, const Context& context) {
  // Sorted, so that the order of the options leaves no trace.
  std::map<std::string, image::Request> requests;
  for (const std::string& argument : input.images) {
    requests[argument] = image::parse_request(argument);
    requests[argument].platform = input.platform;
  }
  if (llvm::count_if(requests, [](const auto& named) { return named.second.file == "-"; }) > 1) {
    throw Error("standard input can be read for only one image; save the archive to a file");
  }
  const std::string temporary = variable_in(context.environment, "TMPDIR");
  const image::Reader reader(temporary.empty() ? "/tmp" : temporary, bytes_to_keep(input),
                             input.reads_programs ? is_likely_audited : is_likely_read,
                             context.workers.jobs(), context.progress);
  std::vector<Tree> trees;
  for (const auto& [argument, request] : requests) {
    image::Image opened = reader.open(request);
    trees.push_back({.image = requests.size() > 1 ? argument : "",
                     .files = std::move(opened.files),
                     .is_whole_system = true,
                     .config = std::move(opened.config),
                     .working_directory = "/"});
  }
  return trees;
}

// As FILE or FILE:NAME.
bool names_saved_image(llvm::StringRef path) {
  namespace host = llvm::sys::fs;
  const llvm::StringRef file = host::exists(path) ? path : path.split(':').first;
  if (host::is_directory(file)) return host::exists(file + "/oci-layout");
  constexpr std::array kEndings = {".tar", ".tar.gz", ".tgz", ".tar.zst", ".oci"};
  return file == "-" ||
         llvm::any_of(kEndings, [&](const char* end) { return file.ends_with(end); });
}

}  // namespace

std::string Tree::absolute(std::string_view path) const {
  return join_path(working_directory, path);
}

void Input::add_tree_options(Usage& usage) {
  usage.options.insert(
      usage.options.end(),
      {
          {"CATALOG", "",
           fmt::format("Folders, files or saved images (default: {})", kDefaultCatalog), &paths},
          {"--root", "DIR", "Resolve every path and link inside this folder", &root},
          {"--image", "FILE[:NAME]",
           "Look inside a saved image: a Docker or OCI archive, an OCI folder, or - for a pipe "
           "(repeatable)",
           &images},
          {"--platform", "OS/ARCH", "Which platform of an image that has several", &platform},
      });
}

void Input::add_scan_options(Usage& usage) {
  reads_sources = true;
  usage.options.insert(
      usage.options.end(),
      {
          {"-p", "PATH", "C++, C: a compile_commands.json or its folder; its flags decide",
           &build.compile_commands},
          {"-I", "DIR", "C++, C: search this folder for headers", &build.include_folders},
          {"-D", "NAME[=VALUE]", "C++, C: define a macro", &build.defines},
          {"-U", "NAME", "C++, C: leave a macro undefined", &build.undefines},
          {"--std", "STANDARD", "C++, C: the standard (default: c++20, gnu17)", &build.standard},
          {"--tags", "TAG,...", "Go: the build's tags", &build.tags},
          {"--features", "NAMES", "Rust: turn these features on, besides the default ones",
           &build.features},
          {"--cfg", "NAME[=VALUE]", "Rust: set this option, as rustc's --cfg does", &build.cfgs},
          {.target = &build.wrappers, .setting = "wrapper"},
          {"--no-shortcuts", "", "Read everything the slow way; the result is the same",
           &no_shortcuts},
      });
}

void Input::recognize_images() {
  std::erase(paths, "");
  if (!images.empty() || !root.empty() || llvm::none_of(paths, names_saved_image)) return;
  if (const auto other = llvm::find_if_not(paths, names_saved_image); other != paths.end()) {
    throw Error(
        fmt::format("{0} is no saved image, as the others are; to look at a folder inside "
                    "an image, give `--image FILE {0}`",
                    shell_word(*other)));
  }
  images = std::exchange(paths, {});
}

std::vector<Tree> Input::open(const Context& context) const {
  if (!images.empty() && !root.empty()) throw Error("give --root or --image, not both");
  if (!images.empty()) return open_images(*this, context);
  if (!platform.empty()) throw Error("--platform chooses among images, so it needs --image");
  std::vector<Tree> trees;
  const bool rooted = !root.empty();
  trees.push_back({.files = std::make_unique<Disk>(rooted ? root : "/"),
                   .is_whole_system = rooted,
                   .working_directory = rooted ? "/" : host_working_directory()});
  return trees;
}

ScanOptions Input::scan_options(const Tree& tree, const Context& context) const {
  ScanOptions options{.walk = {.excludes = context.options.excludes},
                      .build = build,
                      .shortcuts = no_shortcuts ? Shortcuts::kOff : Shortcuts::kOn,
                      .image = tree.image};
  for (std::string& folder : options.build.include_folders) folder = tree.absolute(folder);
  return options;
}

}  // namespace assertcat::cli
