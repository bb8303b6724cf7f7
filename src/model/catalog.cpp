#include "model/catalog.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <tuple>

#include "support/text.h"

namespace assertcat {
namespace {

template <class T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  if (to.capacity() == 0) {
    to = std::move(from);
  } else {
    to.insert(to.end(), std::move_iterator(from.begin()), std::move_iterator(from.end()));
  }
}

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Compiled code may have no lines, so the enclosing names tell its sites apart.
auto identity(const Site& site) {
  return std::tie(site.location, site.message, site.kind, site.call, site.source, site.class_name,
                  site.function);
}

// Of two views of one site, one that goes into the manifest wins.
bool comes_before(const Site& a, const Site& b) {
  if (const auto order = identity(a) <=> identity(b); order != 0) return order < 0;
  return std::tie(a.left_out, a.condition, a.via, a.platform_miss) <
         std::tie(b.left_out, b.condition, b.via, b.platform_miss);
}

}  // namespace

std::string to_string(const Location& location) {
  std::string text = location.image.empty() ? "" : printable(location.image) + ":";
  text += printable(location.file);
  if (location.line > 0) text += ":" + std::to_string(location.line);
  if (location.line > 0 && location.column > 0) text += ":" + std::to_string(location.column);
  return text;
}

void Catalog::append(Catalog other) {
  move_to_end(other.sites, sites);
  move_to_end(other.unresolved, unresolved);
  move_to_end(other.observations, observations);
  move_to_end(other.notes, notes);
}

void Catalog::normalize() {
  if (std::ranges::adjacent_find(sites, std::greater_equal(), identity) != sites.end()) {
    std::ranges::sort(sites, comes_before);
    sites.erase(std::ranges::unique(sites, {}, identity).begin(), sites.end());
  }
  sort_unique(unresolved);
  sort_unique(observations);
  sort_unique(notes);
}

}  // namespace assertcat
