// Questions that several rules ask of the facts.
#pragma once

#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "audit/facts.h"
#include "audit/finding.h"

namespace assertcat::audit {

// Both in the catalog and outside it.
[[nodiscard]] std::vector<const Observation*> observations_of(const Project& project,
                                                              Observation::Type type);

// Calls that are reported as bad, of which nothing more need be said.
[[nodiscard]] std::set<Location> bad_calls_of(const Project& project);

// The image sets the variable by which the Python SDK would load this manifest.
[[nodiscard]] bool is_named_by_variable(const Project& project, const ManifestFacts& manifest);

// What a manifest in the image declares, unless it is known that nothing loads it.
[[nodiscard]] std::vector<const Declaration*> declared_by_manifest(const Project& project);
[[nodiscard]] std::unordered_set<std::string_view> messages_of(
    const std::vector<const Declaration*>& declarations);

// Every site in path order: those of the catalogs, then the others.
[[nodiscard]] std::vector<const Site*> all_sites(const Facts& facts);

// The sites of each message that has several, in the order of all_sites().
[[nodiscard]] std::vector<std::vector<const Site*>> shared_messages(const Facts& facts);

// A file that is not in the catalog, with sites that no catalog or manifest declares.
struct LostFile {
  Location first;  // of those sites
  const Language* language = nullptr;
  const IgnoredLink* link = nullptr;  // the one that it lies behind, if any
  std::vector<std::string> subjects;  // one for each of those sites
};

[[nodiscard]] std::vector<LostFile> lost_files(const Facts& facts, const Project& project);

// The note that a rule could not judge a command, whose shell syntax stops the parser at `line`.
[[nodiscard]] Finding about_unparsed_script(const CommandFacts& facts, int line,
                                            std::string_view subject);

}  // namespace assertcat::audit
