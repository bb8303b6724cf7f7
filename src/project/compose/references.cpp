#include "project/compose/references.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "project/compose/compose.h"
#include "project/compose/resources.h"
#include "project/compose/shipped.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using llvm::StringRef;
using enum Mount::Type;

class Checker {
 public:
  Checker(const FileSystem& files, const Scripts& scripts, const System& system)
      : files_(files),
        scripts_(scripts),
        system_(system),
        possible_profiles_(possible_profiles(files, scripts, system)) {}

  void check_names(const Service& service) {
    for (const auto& [name, dependency] : service.depends_on) check(name, dependency);
    for (const Value& link : llvm::concat<const Value>(service.links, service.volumes_from)) {
      if (!link.text.starts_with("container:"))
        check(link.text.substr(0, link.text.find(':')), link, service);
    }
    if (service.network_mode && service.network_mode->text.starts_with("service:"))
      check(StringRef(service.network_mode->text).split(':').second.str(), *service.network_mode,
            service);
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

  void check_files(const Service& service) {
    for (const Mount& mount : service.mounts) {
      if (!mount.file || mount.file->lacks_variable) continue;
      const std::string& path = mount.file->text;
      if (is_within(path, parent_of(system_.path)) && seen_.insert(path).second &&
          !resolve(files_, path) && !may_be_made(path)) {
        faults.push_back({mount.file->location, Fault::Type::kMissingFile,
                          in_quotes(file_name_of(path)) + " is not there", path});
      }
    }
  }

  std::vector<Fault> faults;

 private:
  // A program that fills a folder is told only the folder's name.
  [[nodiscard]] bool may_be_made(const std::string& path) const {
    const std::string folder(parent_of(path));
    return scripts_.mention(file_name_of(path)) || scripts_.may_make(path) ||
           (!resolve(files_, folder) && scripts_.may_make(folder));
  }

  // An entry in `depends_on` may make it optional.
  void check(const std::string& name, const Value& use, const Service& service) {
    if (!service.depends_on.contains(name)) check(name, {use.location, true, use.lacks_variable});
  }

  void check(const std::string& name, const Dependency& dependency) {
    if (dependency.lacks_variable) return;
    const auto other = std::ranges::lower_bound(system_.services, name, {}, &Service::name);
    if (other == system_.services.end() || other->name != name) {
      refuse("service", name, dependency.location, "is not defined");
      return;
    }
    if (!dependency.is_required || is_started(system_, *other) ||
        std::ranges::any_of(other->profiles, &Value::lacks_variable)) {
      return;
    }
    const auto is_possible = [&](const Value& profile) {
      return possible_profiles_.contains(profile.text);
    };
    if (std::ranges::any_of(other->profiles, is_possible)) {
      refuse("service", name, dependency.location, "waits for a profile",
             Fault::Type::kProfileIsOff);
    } else {
      refuse("service", name, dependency.location, "waits for a profile that nothing turns on");
    }
  }

  void refuse(std::string_view kind, const std::string& name, const Location& location,
              std::string_view why, Fault::Type type = Fault::Type::kInvalid) {
    std::string cause = fmt::format("the {} {} {}, so Compose stops", kind, in_quotes(name), why);
    // In "@DATA@/db", a script replaces only the start.
    if (seen_.insert(cause).second &&
        !scripts_.may_edit(system_.path, StringRef(name).split('/').first))
      faults.push_back({location, type, std::move(cause)});
  }

  const FileSystem& files_;
  const Scripts& scripts_;
  const System& system_;
  std::set<std::string> possible_profiles_;
  std::set<std::string> seen_;
};

}  // namespace

void add_broken_references(const FileSystem& files, const Scripts& scripts, Role role,
                           System& system) {
  // One of another name may be meant to be laid over a second, and COMPOSE_FILE names more.
  const bool is_whole = role == Role::kWhole && system.has_all_parts &&
                        has_default_name(system.path) && !system.variables.contains("COMPOSE_FILE");
  Checker checker(files, scripts, system);
  for (const Service& service : system.services) {
    if (!is_started(system, service)) continue;
    if (is_whole) checker.check_names(service);
    checker.check_files(service);
  }
  std::ranges::move(checker.faults, std::back_inserter(system.faults));
}

}  // namespace assertcat::compose
