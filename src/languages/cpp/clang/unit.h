// Preprocesses one file with one set of flags, and gives the assertions that it meets.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "languages/cpp/flags/flags.h"
#include "languages/cpp/index/project.h"
#include "model/catalog.h"

namespace assertcat::cpp {

struct Dialect;

// An unknown target or processor gives way to the default.
[[nodiscard]] std::shared_ptr<const Dialect> make_dialect(const DialectFlags& flags,
                                                          const Project& project);

struct Configuration {
  Flags flags;
  SearchPath path;
  std::shared_ptr<const Dialect> dialect;
};

struct Unit {
  const File* file = nullptr;
  const Configuration* configuration = nullptr;
  std::string_view spelling;  // its __FILE__; empty if that is not known
  LeftOut left_out = LeftOut::kNo;
};

// How much of a unit Clang sees. A reading that finds it has seen too little is done again.
struct Depth {
  bool all_includes = false;    // not only those that lead to a needed file
  bool system_headers = false;  // their directives
  bool all_code = false;        // not only the excerpts of the examined files
  bool constants = false;       // Sema evaluates the messages that are not literals
  bool all_files = false;       // all code is searched for sites and keeps every constant
  // Or else only these are kept of a ConstantTable.
  ConstantNames named_constants;

  bool operator==(const Depth&) const = default;
};

struct Job {
  const Unit* unit = nullptr;
  std::vector<const File*> examined;
  std::vector<const File*> needed;  // for their directives, besides those of `needs`
  std::vector<const Needs*> needs;
  llvm::function_ref<bool(const File&)> reports_on;
};

struct Reading {
  Catalog catalog;
  // Of no interest if another unit has a site in that place.
  std::vector<UnresolvedSite> provisional;
  // Skipped together with the SDK's header.
  std::vector<Location> switched_off;
  std::vector<const File*> seen;       // the files whose code was read
  std::vector<const File*> sensitive;  // those whose sites may vary with the headers before them
  std::set<std::string> static_functions;  // that hold sites of the C SDK
  // With all includes: each macro of any command whose definition could have changed this reading.
  std::vector<MacroId> met_flags;
  bool names_unit = false;  // by __BASE_FILE__, so no other unit reads the same
  bool sdk_on = false;
  bool includes_sdk_itself = false;   // the unit's own file does, not only a header of it
  std::vector<std::string> gate;      // the macros that kept the SDK off
  std::vector<std::string> far_gate;  // those that kept out a header which leads to it
  Depth wanted;
};

// At exactly this depth.
[[nodiscard]] Reading read_once(const Project& project, const Job& job, const Depth& depth);
// At this depth or as much more as it takes.
[[nodiscard]] Reading read_unit(const Project& project, const Job& job, Depth depth);

}  // namespace assertcat::cpp
