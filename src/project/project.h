// What a tree holds: its catalog, its test templates, and the code and manifests outside them.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "languages/python_runtime.h"
#include "manifest/manifest.h"
#include "model/catalog.h"
#include "project/program_facts.h"
#include "project/scope.h"
#include "project/shell_facts.h"
#include "project/templates.h"
#include "trees/shebang.h"

namespace assertcat {

// The most that is read of a script, a manifest, or a source for its excerpts.
inline constexpr uint64_t kMaxTextBytes = uint64_t{64} << 20;

inline constexpr std::string_view kElfMagic = "\177ELF";

// A path at which there is nothing.
struct MissingPath {
  std::optional<std::string> link_target;  // if it is a link that leads nowhere

  [[nodiscard]] std::string describe() const;  // as a clause
};

// A link that is one too many, and the file or folder that it would lead to.
struct IgnoredLink {
  std::string path;
  std::string real_target;
};

struct CommandFacts {
  TestCommand command;
  std::string read_error;  // empty if `text` is its start
  std::string text;        // all of a script; the start of anything else
  std::optional<Shebang> shebang;
  // Clauses that name the cause; empty where there is none or it cannot be known.
  std::string why_not_executable;
  std::string why_no_interpreter;
  std::string closed_folder;          // the one that keeps it from running, if that is the cause
  std::vector<Location> setup_calls;  // in Python
  ShellFacts shell;
  bool is_entry_point = false;
};

struct ManifestFacts {
  std::string folder;  // as `build -o` named it
  std::string file;
  std::string read_error;
  std::vector<Declaration> declarations;
};

// Whether an image runs `assertcat register`.
struct Registration {
  bool is_run = false;
  bool lacks_dashes = false;  // so that it never starts its command
  std::string manifest;       // what it is given; empty where that cannot be known
  std::string fault;          // why it declares nothing, as a clause
};

struct Project {
  Scope scope;

  std::optional<MissingPath> missing_catalog;
  Walk walk;
  Catalog catalog;
  // Code that we do not read and that may assert. Looked for only where nothing else asserts.
  bool has_other_programs = false;

  std::vector<IgnoredLink> ignored_links;
  // Real paths of what the catalog holds but the user left out.
  std::set<std::string, std::less<>> excluded;
  // What is not in the catalog, by real path. Exact copies of cataloged files are left out.
  Catalog outside;
  std::vector<Observation> unreadable_outside;
  python::SdkPlaces python_sdks;
  std::set<std::string> sdk_importers;  // real paths of the Python files that may be
  std::vector<python::RuntimeFault> script_faults;
  Programs programs;

  Templates templates;
  std::vector<CommandFacts> commands;
  std::vector<std::string> commands_elsewhere;  // near the templates' folder, where that has none

  std::vector<ManifestFacts> manifests;      // only the registered one, if one is
  std::optional<Registration> registration;  // known only of an image
};

}  // namespace assertcat
