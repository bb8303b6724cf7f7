#include "languages/dotnet/generated_catalog.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace assertcat::dotnet {
namespace {

// The sites that share one method of the SDK and one message.
struct Group {
  std::vector<Site> calls;
  std::vector<Site> declarations;
};

void merge_group(Group& group, std::vector<Site>& sites) {
  auto& [calls, declarations] = group;
  const bool one_condition = !calls.empty() && std::ranges::all_of(calls, [&](const Site& call) {
    return call.condition == group.calls.front().condition;
  });
  // The generator names operators and local functions otherwise than we do.
  if (calls.size() == 1 && declarations.size() == 1) {
    declarations.front().class_name = calls.front().class_name;
    declarations.front().function = calls.front().function;
  }
  std::set<std::pair<std::string, std::string>> covered;
  for (Site& declaration : declarations) {
    if (one_condition) declaration.condition = calls.front().condition;
    covered.emplace(declaration.class_name, declaration.function);
    sites.push_back(std::move(declaration));
  }
  if (calls.size() <= declarations.size()) return;
  for (Site& call : calls) {
    if (!covered.contains({call.class_name, call.function})) sites.push_back(std::move(call));
  }
}

}  // namespace

std::vector<Site> merge_declarations(std::vector<Site> calls, std::vector<Site> declarations) {
  std::map<std::pair<std::string_view, std::string>, Group> groups;
  for (Site& site : calls) {
    Group& group = groups[{site.call, site.message}];
    group.calls.push_back(std::move(site));
  }
  for (Site& site : declarations) {
    Group& group = groups[{site.call, site.message}];
    group.declarations.push_back(std::move(site));
  }
  std::vector<Site> sites;
  for (auto& [key, group] : groups) merge_group(group, sites);
  return sites;
}

}  // namespace assertcat::dotnet
