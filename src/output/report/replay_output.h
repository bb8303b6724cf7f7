// What `replay` found, in each of its formats.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/judge/judgement.h"
#include "support/terminal.h"

namespace assertcat::report {

struct ReplayResult {
  struct Search {
    size_t faults_before = 0;
    size_t tries = 0;
    bool is_minimal = false;
    bool is_finished = false;
  };

  uint64_t timeline = 0;
  std::vector<std::string> judged;  // the properties' messages; with none, any failure counts
  std::vector<Span> faults;         // of the original, or those that a search left
  size_t replays = 0;               // with these faults
  size_t failed = 0;
  size_t inconclusive = 0;
  std::vector<Property> failures;  // of one replay
  std::optional<Search> search;
  std::string folder;
};

// In sentences, and not escaped.
[[nodiscard]] std::string summary_of(const ReplayResult& result);

void print_text(const Terminal& out, const ReplayResult& result);
void print_json(llvm::raw_ostream& out, const ReplayResult& result);

}  // namespace assertcat::report
