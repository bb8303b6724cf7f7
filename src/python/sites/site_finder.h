// Goes from each call of the SDK outwards, through wrappers, to the calls that supply its message.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "python/sites/chain.h"
#include "python/sites/platform_scanner.h"
#include "python/sites/uses.h"

namespace assertcat::python {

class SiteFinder {
 public:
  // Without a program it throws NeedsProgram where one file is not enough.
  explicit SiteFinder(Program* program) : evaluator_(program) {}

  [[nodiscard]] Catalog find(std::span<Module* const> modules);

 private:
  struct Found {
    const Node* call;
    Site site;
    bool is_conditional;
  };

  void follow(const Node& sdk_call);
  void extend(const Chain& chain, const Reading& reading, std::vector<Chain>& pending);
  const Node* next_wrapper(const Node& call, const Node* needed);
  const Uses& uses_of(const Node& function);
  void add_sites(const Chain& chain, const Reading& reading);
  void add_unresolved(const Chain& chain, std::string_view call, const std::string& reason);
  void add_unresolved(const Node& at, std::string_view call, std::string reason);
  void observe(const Node& at, Observation::Type type, const std::string& detail);
  void keep_consistent_sites();

  Evaluator evaluator_;
  PlatformScanner platform_;
  std::map<const Node*, Uses> uses_;
  std::vector<Found> found_;
  std::map<const Node*, UnresolvedSite> unresolved_;
  std::set<const Node*> in_doubt_;
  Catalog catalog_;
};

}  // namespace assertcat::python
