// What a run has in the engine beyond its timelines, and how all of it is removed.
//
// Everything that a run makes carries its label. The helper container ends when the last process of
// the run does, however that happens, so whatever has a label with no running helper is left over.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "run/backends/compose/project.h"

namespace assertcat::run::compose {

inline constexpr std::string_view kNamePrefix = "assertcat-";
inline constexpr std::string_view kRunLabel = "assertcat.run";
inline constexpr std::string_view kTimelineLabel = "assertcat.timeline";

// The containers, networks and volumes with this label, given as KEY=VALUE. Throws Error.
void remove_labelled(const Docker& docker, const std::string& label);

// Everything throws Error.
class Session {
 public:
  // Removes what killed runs have left, and reads the project.
  Session(Environment environment, std::span<const std::string> files);
  Session(const Session&) = delete;
  ~Session();

  [[nodiscard]] const Tools& tools() const { return tools_; }
  [[nodiscard]] const Docker& docker() const { return tools_.docker(); }
  [[nodiscard]] const Project& project() const { return project_; }
  [[nodiscard]] Project& project() { return project_; }
  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::string& program() const { return program_; }

  // Much quicker than to save the image and look.
  [[nodiscard]] bool image_has(const std::string& image, std::string_view path) const;
  // An unnamed file with what `docker save` gives.
  [[nodiscard]] Descriptor save_image(const std::string& image) const;

  // Before the first timeline.
  void start_helper(const std::string& run_folder);

 private:
  [[nodiscard]] std::string create(const std::string& image, json definition) const;

  Tools tools_;
  Project project_;
  std::string id_;
  std::string program_;  // the path of this one
  std::string socket_folder_;
  std::optional<AttachedOutput> helper_;  // also its input
};

}  // namespace assertcat::run::compose
