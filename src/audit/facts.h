// All that the rules may know. A survey gathers it, so that no rule reads a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/shebang.h"
#include "manifest/manifest.h"
#include "model/catalog.h"
#include "model/image_config.h"
#include "templates/templates.h"
#include "walk/walk.h"

namespace assertcat::audit {

// The most that the audit reads of a script, a manifest, or a source for its excerpts.
inline constexpr uint64_t kMaxTextBytes = uint64_t{64} << 20;

inline constexpr std::string_view kElfMagic = "\177ELF";

// Stands for the version of a Python SDK whose sources are all that tell its age.
inline constexpr std::string_view kUnknownOldSdk = "0.3 or older";

// The command that asks. It decides how far the survey looks.
enum class Purpose {
  kList,   // the catalog
  kBuild,  // and what its ignored links lead to
  kAudit,  // and the test templates, and all the rest of an image
  kRun,    // the test templates alone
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
  std::string manifest;  // what it is given; empty where that cannot be known
  std::string fault;     // why it declares nothing, as a clause
};

// One tree of files: the host's, a root folder or an image.
struct Survey {
  std::string image;             // its name, where there are several
  bool is_whole_system = false;  // from --root or --image
  std::optional<ImageConfig> config;
  bool names_templates = false;  // the user gave their folders

  std::string catalog_path;   // absolute, as it was named
  std::string catalog_fault;  // why there is no catalog, as a clause; empty if there is one
  bool is_plain_folder = false;
  Walk walk;
  Catalog catalog;
  // Code that we do not read and that may assert. Looked for only where nothing else asserts.
  bool has_other_programs = false;

  std::vector<IgnoredLink> ignored_links;
  // What is not in the catalog, by real path. Exact copies of cataloged files are left out.
  Catalog outside;
  std::vector<Observation> unreadable_outside;
  std::string python_sdk_version;  // the newest that is installed, or ""

  Templates templates;
  std::vector<CommandFacts> commands;
  std::vector<std::string> commands_elsewhere;  // near the templates' folder, where that has none

  std::vector<ManifestFacts> manifests;      // only the registered one, if one is
  std::optional<Registration> registration;  // known only of an image
};

struct Facts {
  Purpose purpose = Purpose::kAudit;
  std::vector<Survey> surveys;
  std::optional<std::vector<Declaration>> baseline;
};

}  // namespace assertcat::audit
