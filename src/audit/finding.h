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
  std::optional<Place> first;        // of two sites, the earlier
  std::optional<Severity> severity;  // the rule's, unless the check says otherwise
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
