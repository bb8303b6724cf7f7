#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"

namespace assertcat::audit {

struct Rule;

enum class Severity { kError, kWarning, kNote };

[[nodiscard]] std::string_view name_of(Severity severity);

// What a finding takes for granted about an image. Of one that is only planned, that may not be
// known, and then the finding is held back.
enum class Premise {
  kSource,          // only what a source says, which holds wherever the source lies
  kBytes,           // those of its file, unless a step makes that
  kContent,         // that no step has edited its file
  kMode,            // nor changed who may run it
  kEntry,           // that its own entry is there, be that a link
  kTarget,          // what its path leads to
  kNoCatalog,       // that no step has made one
  kEmptyCatalog,    // nor added a file to it
  kOutsideCatalog,  // that its file is in no catalog, though there is one
  kCatalogPaths,    // that the catalog has no further path to its file
  kNoDriver,        // that no image adds one to its template
};

// What a finding in an image is about, which tells where in a checkout it is mended.
enum class About {
  kFile,        // the one that its path leads to
  kLink,        // its path's own entry
  kProgram,     // a file or, if its place has a line, the step that builds one
  kStart,       // what the container runs, by its entry point or else its command: it should idle
  kEntryPoint,  // what comes before the command
  kVariable,    // that its one subject names
};

enum class PasteInto {
  kPlaceInHelp,
  kDockerfile,        // at its end
  kDockerfileAsRoot,  // likewise, as a step that needs root
};

// A line of source, as bytes, split around the part that a finding is about.
struct Excerpt {
  std::string before, marked, after;
  std::vector<std::string> next_lines;  // the first few, where the call goes on
};

// Rules fill in the location; the rest is added when the sources are read.
struct Place {
  Location location;
  // Where an editor finds it: relative to the working directory if it lies below, else absolute.
  std::string real_path;
  std::optional<Excerpt> excerpt;
};

// Its texts may hold any bytes of the user's.
struct Finding {
  Place place;
  std::string message;
  std::string help;  // the fix: a sentence, then perhaps lines to paste
  std::vector<std::string> paste;
  PasteInto paste_into = PasteInto::kPlaceInHelp;
  std::optional<Place> first;  // of two sites, the earlier
  // The rule's, unless the check says otherwise.
  std::optional<Severity> severity;
  std::optional<Premise> premise;
  std::optional<About> about;
  const Rule* rule = nullptr;
  // Findings of one rule and one `help` that blame the same place are shown as one.
  std::optional<Location> culprit;
  // What it is about, where its place or its message varies with their number or order. A later
  // finding is new if it has a further one.
  std::vector<std::string> subjects;

  // `help` and `paste` as one text.
  [[nodiscard]] std::string full_help() const;
};

using Findings = std::vector<Finding>;

[[nodiscard]] size_t count_of(const Findings& findings, Severity severity);

// Whether any is an error or, if `strict`, a warning.
[[nodiscard]] bool any_fails(const Findings& findings, bool strict);

}  // namespace assertcat::audit
