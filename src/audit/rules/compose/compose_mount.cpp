#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/compose_queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

void check_path(const compose::System& system, const compose::Value& path, Findings& findings) {
  if (path.lacks_variable || is_within(path.text, parent_of(system.path))) return;
  findings.push_back({.place = {path.location},
                      .message = fmt::format("{} lies outside the compose file's folder",
                                             in_quotes(file_name_of(path.text))),
                      .help = "Move it into that folder, or copy it into the image. For an empty "
                              "folder, use a named volume."});
}

// Any other absolute path becomes an empty folder, which is often all that is wanted.
bool is_in_a_home(std::string_view path) {
  return path.starts_with('~') || path.starts_with("/home/") || path.starts_with("/Users/");
}

// By its ending. Docker makes a folder of what is not there, so only a file is missed.
bool is_lost_file(const compose::System& system, const compose::Mount& mount) {
  const std::string_view ending = extension_of(mount.source);
  if (mount.lacks_variable || ending.size() < 3 || file_name_of(mount.source).starts_with('.') ||
      ending == ".sock" || !llvm::isAlpha(ending[1])) {
    return false;
  }
  if (mount.is_relative) return mount.is_absent && is_within(mount.source, parent_of(system.path));
  return !is_in_a_home(mount.source) &&
         llvm::none_of(std::array{"/dev", "/etc", "/lib", "/proc", "/run", "/sys", "/usr"},
                       [&](const char* folder) { return is_within(mount.source, folder); });
}

void check_mount(const compose::System& system, const compose::Mount& mount, Findings& findings) {
  using enum compose::Mount::Type;
  if (const auto volume = system.volumes.find(mount.source);
      mount.type == kVolume && volume != system.volumes.end() && volume->second.external) {
    findings.push_back(
        {.place = {*volume->second.external},
         .message = fmt::format("the volume {} is external, and a test has no volume but its own",
                                in_quotes(mount.source)),
         .help = "Remove `external`, so that Compose makes the volume."});
  }
  if (mount.type == kBind && is_lost_file(system, mount)) {
    findings.push_back(
        {.place = {mount.location},
         .message = fmt::format("the compose file's folder has no {} to mount, so an empty folder "
                                "takes its place",
                                in_quotes(file_name_of(mount.source))),
         .help = "Put the file there and name it by a relative path, or copy it into the image.",
         .severity = Severity::kWarning});
  }
  if (mount.type == kBind && (mount.is_relative || is_in_a_home(mount.source)))
    check_path(system, {mount.source, mount.location, mount.lacks_variable}, findings);
  if (mount.file) check_path(system, *mount.file, findings);
}

Finding about(const compose::LostFile& lost) {
  using enum compose::LostFile::Cause;
  const std::string name = in_quotes(file_name_of(lost.path.text));
  Finding finding{.place = {lost.path.location}, .severity = Severity::kWarning};
  switch (lost.cause) {
    case kOutside:
      finding.message = name + " lies outside the compose file's folder";
      finding.help = "Move it into that folder, or ship what `docker compose config` prints.";
      finding.severity = Severity::kError;
      break;
    case kLinksOutside:
      finding.message = name + " is reached by a link that leaves the compose file's folder";
      finding.help = "Put a copy in the link's place. Only the link would be shipped.";
      break;
    case kNotInConfigImage:
      finding.message = fmt::format("this needs {}, which the config image lacks", name);
      finding.help = "Copy it there, beside the compose file, and keep it out of .dockerignore.";
      break;
    case kIgnoredByGit:
      finding.message =
          fmt::format("this needs {}, which Git ignores, so another checkout lacks it", name);
      finding.help = "If tests are launched from elsewhere, commit it or write it there.";
      finding.severity = Severity::kNote;
      break;
  }
  return finding;
}

void compare(const Facts& facts, Findings& findings) {
  for (const compose::System& system : facts.compose_files) {
    std::ranges::transform(system.lost_files, std::back_inserter(findings), about);
  }
  for_each_service(facts, [&](const compose::System& system, const compose::Service& service) {
    for (const compose::Mount& mount : service.mounts) check_mount(system, mount, findings);
    for (const compose::EnvFile& file :
         llvm::concat<const compose::EnvFile>(service.env_files, service.label_files)) {
      const auto is_about_it = [&](const compose::Fault& fault) {
        return fault.path == file.path.text;
      };
      if (file.is_required && std::ranges::none_of(system.faults, is_about_it))
        check_path(system, file.path, findings);
    }
  });
  for (const compose::Fault* fault : faults_of(facts, compose::Fault::Type::kMissingFile)) {
    findings.push_back({.place = {fault->location},
                        .message = fault->cause + ", so Compose stops",
                        .help = "Add the file, or correct its path.",
                        .severity = Severity::kWarning});
  }
}

}  // namespace

constinit const Rule kComposeMount = {
    .id = "compose-mount",
    .severity = Severity::kError,
    .topic = Topic::kCompose,
    .summary = "A service needs a file that the platform does not get",
    .why =
        "The platform gets the compose file's folder and the images, and nothing else of your "
        "machine.",
    .details =
        "It reports a bind mount of a relative path outside that folder or of a home folder, and a "
        "config, secret, `env_file`, `include` or `extends` outside it, and an external volume. "
        "Other absolute paths "
        "become empty folders, which is a warning where the name is a file's. So is a file that a "
        "mount, `env_file`, `include` or `extends` names, if it is absent and no script of the "
        "checkout writes it. A file that is there, `.env` among them, is a warning if a link leads "
        "out of the folder to it or the config image does not copy it. An env file or included "
        "file "
        "that Git ignores is a note.",
    .example_language = "yaml",
    .bad =
        "volumes:\n"
        "  - ../data/seed.sql:/seed.sql",
    .good =
        "volumes:\n"
        "  - ./seed.sql:/seed.sql",
    .compare = compare,
};

}  // namespace assertcat::audit
