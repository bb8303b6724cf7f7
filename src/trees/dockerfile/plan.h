// The image that a Dockerfile would make, worked out without building it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/image_config.h"
#include "trees/dockerfile/file_tree.h"
#include "trees/dockerfile/listing.h"
#include "trees/dockerfile/syntax.h"
#include "trees/dockerfile/words.h"

namespace assertcat::dockerfile {

// Paths are real, in the checkout's tree.
struct BuildRequest {
  std::string dockerfile;
  std::string context;
  std::string target;  // empty for the last stage
  // None where the build's command is not known, so that an ARG without a default may have any
  // value.
  std::optional<std::map<std::string, std::string>> arguments;
  std::map<std::string, std::string> named_contexts;  // folders that `--from` may name
  std::map<std::string, std::string> named_images;    // each in the place of a stage or an image
  // Where `dockerfile` is a compose file: the instructions in it, each on its line there.
  std::string inline_text;

  auto operator<=>(const BuildRequest&) const = default;
};

// The image at the start of a stage's chain of FROMs.
struct BaseImage {
  std::string name;
  const Step* step = nullptr;
};

// A program that a RUN step starts. Its words may hold the marks of words.h.
struct RanCommand {
  std::vector<std::string> arguments;  // without `env`, `sudo` and the like before them
  std::string working_directory;
  std::map<std::string, std::string, std::less<>> environment;  // with the shell's variables
  const Step* step = nullptr;
  bool is_certain = true;  // false under a condition that cannot be decided
  FileTree files;          // its stage, just before it ran
  BaseImage base;          // of that stage
};

// A step of which it is not known what it did.
struct Unfollowed {
  const Step* step = nullptr;
  std::string cause;  // a clause
};

// What is known of all the stages that an image is made from.
struct History {
  std::vector<const RanCommand*> commands;  // in the order of each stage
  std::vector<Unfollowed> unfollowed;
  std::vector<Fault> ignored_sources;      // which a COPY names, and the context leaves out
  std::unordered_set<std::string> copied;  // the checkout's files
  std::set<std::string> unused_stages;
  // Sources that are not there. The fewer, the likelier that the context is the right one.
  size_t missing_sources = 0;
  size_t missing_operands = 0;

  void add_unfollowed(const Step* step, std::string cause);
};

struct Plan {
  FileTree files;
  ImageConfig config;                                // its words may hold the marks of words.h
  std::map<std::string, const Step*> set_variables;  // the ENV of each
  std::string base;                                  // the image at the start of its chain of FROMs
  const Step* base_step = nullptr;                   // that FROM
  // That image is `scratch` or a public one, so it has none of the platform's folders.
  bool knows_base = true;
  std::string platform;                    // FROM's flag, if any
  const Step* from = nullptr;              // of the last stage
  const Step* last = nullptr;              // likewise
  const Step* user_step = nullptr;         // the USER that counts, if any
  const Step* entry_point_step = nullptr;  // likewise
  const Step* command_step = nullptr;      // likewise
  std::vector<std::string> shell = {"/bin/sh", "-c"};
  std::vector<Instruction> triggers;
  std::vector<std::string> stages;  // all that its Dockerfile names
  History history;
};

// What plans point into.
struct Records {
  std::deque<Step> steps;
  std::deque<RanCommand> commands;
};

class Planner {
 public:
  // The build that makes the image of this name, if it is one of the checkout's.
  using FindImage =
      std::function<std::optional<BuildRequest>(const std::string& name, const BuildRequest& user)>;

  // `manifest_file` is what `assertcat build` writes below its output folder.
  Planner(Listing& listing, Records& records, FindImage find_image, std::string manifest_file)
      : listing_(listing),
        records_(records),
        find_image_(std::move(find_image)),
        manifest_file_(std::move(manifest_file)) {}

  // Throws Fault. Gives null while that plan is itself being made.
  [[nodiscard]] std::shared_ptr<const Plan> plan(const BuildRequest& request);

 private:
  class Build;

  Listing& listing_;
  Records& records_;
  FindImage find_image_;
  std::string manifest_file_;
  std::map<BuildRequest, std::shared_ptr<const Plan>> plans_;
  // Each folder without what an ignore file leaves out, by their paths.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Entry>> contexts_;
  int depth_ = 0;
};

}  // namespace assertcat::dockerfile
