#include "project/compose/references.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "project/compose/compose.h"
#include "project/compose/resources.h"
#include "project/compose/shipped.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using enum Mount::Type;

class Checker {
 public:
  Checker(const Scripts& scripts, const System& system) : scripts_(scripts), system_(system) {}

  void check_names(const Service& service) {
    for (const auto& [name, dependency] : service.depends_on) check(name, dependency);
    for (const auto& [name, aliases] : service.networks) {
      if (name != "default" && !service.lacks_network && !system_.networks.contains(name))
        refuse("network", name, service.location, "is not declared");
    }
    for (const Mount& mount : service.mounts) {
      const std::string_view kind = mount.type == kVolume   ? "volume"
                                    : mount.type == kConfig ? "config"
                                    : mount.type == kSecret ? "secret"
                                                            : "";
      // Compose takes one letter for a drive of Windows.
      if (!kind.empty() && mount.source.size() > 1 && !mount.lacks_variable &&
          resource_of(system_, mount) == nullptr) {
        refuse(kind, mount.source, mount.location, "is not declared");
      }
    }
  }

  void check_files(const FileSystem& files, const Service& service) {
    for (const Mount& mount : service.mounts) {
      if (!mount.file || mount.file->lacks_variable) continue;
      const std::string& path = mount.file->text;
      if (is_within(path, parent_of(system_.path)) && seen_.insert(path).second &&
          !resolve(files, path) && !scripts_.mention(file_name_of(path))) {
        faults.push_back({mount.file->location, Fault::Type::kMissingFile,
                          in_quotes(file_name_of(path)) + " is not there", path});
      }
    }
  }

  std::vector<Fault> faults;

 private:
  void check(const std::string& name, const Dependency& dependency) {
    if (dependency.lacks_variable) return;
    const auto other = std::ranges::lower_bound(system_.services, name, {}, &Service::name);
    if (other == system_.services.end() || other->name != name) {
      refuse("service", name, dependency.location, "is not defined");
    } else if (dependency.is_required && !is_started(system_, *other) &&
               std::ranges::none_of(other->profiles, &Value::lacks_variable)) {
      refuse("service", name, dependency.location, "waits for a profile that nothing turns on");
    }
  }

  void refuse(std::string_view kind, const std::string& name, const Location& location,
              std::string_view why) {
    std::string cause = fmt::format("the {} {} {}, so Compose stops", kind, in_quotes(name), why);
    if (seen_.insert(cause).second && !scripts_.may_fill_in(system_.path, name) &&
        !scripts_.may_fill_in(system_.path, "COMPOSE_PROFILES")) {
      faults.push_back({location, Fault::Type::kInvalid, std::move(cause)});
    }
  }

  const Scripts& scripts_;
  const System& system_;
  std::set<std::string> seen_;
};

}  // namespace

void add_broken_references(const FileSystem& files, const Scripts& scripts, System& system) {
  // One of another name may be meant to be laid over a second.
  const bool is_whole = system.has_all_parts && has_default_name(system.path);
  Checker checker(scripts, system);
  for (const Service& service : system.services) {
    if (!is_started(system, service)) continue;
    if (is_whole) checker.check_names(service);
    checker.check_files(files, service);
  }
  std::ranges::move(checker.faults, std::back_inserter(system.faults));
}

}  // namespace assertcat::compose
