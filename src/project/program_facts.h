// The compiled programs of an image that concern the platform.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/catalog.h"
#include "programs/facts.h"

namespace assertcat {

struct ProgramFacts {
  // How a program comes to run, which says how much is known of its environment.
  enum class Start { kByThePlatform, kByAnother, kUnknown };

  std::string path;
  Location location;  // where findings point
  Start start = Start::kUnknown;
  std::string architecture;
  std::vector<programs::LoadFault> load_faults;
  programs::SdkTraces traces;
  bool is_in_a_manifest = false;
  // Where a Dockerfile builds it: the instructions that would do so with a catalog.
  std::vector<std::string> steps_with_catalog;
};

// A file in /symbols.
struct SymbolFile {
  std::string name;
  std::string build_id;     // empty if it has none, or is no program
  bool is_unknown = false;  // it stands for whatever a build step puts there
};

struct PlannedBuilds;

struct Programs {
  std::vector<ProgramFacts> all;
  std::vector<SymbolFile> symbols;
  // Of a plan. They are the same however its image is started.
  std::shared_ptr<const PlannedBuilds> builds;
};

}  // namespace assertcat
