// Turns what chains give into the catalog's sites and unresolved rows.
#pragma once

#include "languages/python/sites/chain.h"
#include "languages/python/sites/platform_scanner.h"

namespace assertcat::python {

// What lies outside the catalog is dropped.
class Findings {
 public:
  explicit Findings(Project& project) : project_(project) {}

  [[nodiscard]] bool is_in_catalog(const Node& node) const {
    return project_.file_of(*node.module).in_catalog;
  }
  Catalog& catalog() { return catalog_; }

  void reserve(size_t sites) { found_.reserve(sites); }
  void add_sites(const Chain& chain, const Reading& reading);
  // At the call whose callee is unknown, or else the outermost one that lies in the catalog.
  void add_unresolved(const Chain& chain, std::string_view call, const Gap& gap);
  void add_unresolved(const Node& at, std::string_view call, const Gap& gap);
  void observe(const Node& at, Observation::Type type, const std::string& detail);

  Catalog take();

 private:
  struct Found {
    const Node* call;
    Site site;
    bool is_conditional;
  };
  struct Unproved {
    const Node* call;
    std::string_view name;
    Gap gap;
  };

  Project& project_;
  PlatformScanner platform_;
  std::vector<Found> found_;
  std::vector<Unproved> unproved_;
  std::map<const Node*, UnresolvedSite> unresolved_;
  Catalog catalog_;
};

}  // namespace assertcat::python
