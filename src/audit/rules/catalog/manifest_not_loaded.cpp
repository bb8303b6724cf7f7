#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/dockerfile_lines.h"
#include "audit/rules/rules.h"
#include "languages/registry.h"
#include "project/checkout/checkout.h"
#include "project/entry_point.h"
#include "scan/not_read.h"
#include "support/json_writer.h"
#include "support/text.h"
#include "walk/excludes.h"

namespace assertcat::audit {
namespace {

constexpr std::string_view kUsualManifestFolder = "/antithesis-manifest";

using Property = std::pair<std::string_view, Kind>;

// The manifest may come from a build stage that had other C++ sources and flags.
std::set<std::string_view> files_that_flags_cannot_change(const Project& project) {
  std::set<std::string_view> files;
  for (const WalkEntry& entry : project.walk.entries) {
    if (entry.selected()) files.insert(entry.path);
  }
  for (const auto& site : project.catalog.unresolved) files.erase(site.location.file);
  for (const auto& seen : project.catalog.observations) files.erase(seen.location.file);
  return files;
}

// The files of which the audit cannot say what they assert, named as a manifest names them.
class UnseenFiles {
 public:
  explicit UnseenFiles(const Project& project) : excludes_(project.scope.scan.walk.excludes) {
    for (const Observation& seen : project.catalog.observations) {
      if (leaves_file_unread(seen)) paths_.insert(seen.location.file);
    }
    // The manifest may have been built from any folder above a file that is outside the catalog.
    for (const auto* outside : {&project.outside.observations, &project.unreadable_outside}) {
      for (const Observation& seen : *outside) {
        if (!leaves_file_unread(seen)) continue;
        for (llvm::StringRef rest = seen.location.file; !rest.empty();
             rest = rest.split('/').second) {
          paths_.insert(rest);
        }
      }
    }
  }

  [[nodiscard]] bool include(std::string_view file) const {
    for (size_t end = 0; end != std::string_view::npos;) {
      end = file.find_first_of("/!", end + 1);  // "!" ends the name of an archive
      const std::string_view above = file.substr(0, end);
      if (paths_.contains(above) || excludes_.match(above)) return true;
    }
    return false;
  }

 private:
  Excludes excludes_;
  std::set<std::string_view> paths_;
};

std::string why_stale(const Facts& facts, const Project& project, const ManifestFacts& manifest) {
  if (!manifest.read_error.empty()) return "it cannot be read: " + manifest.read_error;
  std::set<std::string_view> declared;
  for (const Declaration& declaration : manifest.declarations) declared.insert(declaration.message);
  for (const Site& site : project.catalog.sites) {
    if (site.language->form != Language::Form::kBuilt && site.in_manifest() &&
        !declared.contains(site.message)) {
      return fmt::format("it is stale: it lacks {} of {}", in_quotes(site.message),
                         to_string(site.location));
    }
  }
  std::set<Property> present;
  for (const Site* site : all_sites(facts)) present.emplace(site->message, site->kind);
  const std::set<std::string_view> certain = files_that_flags_cannot_change(project);
  const UnseenFiles unseen(project);
  for (const Declaration& declaration : manifest.declarations) {
    const std::string& file = declaration.location.file;
    if (present.contains({declaration.message, declaration.kind}) || unseen.include(file)) continue;
    const Language* language = language_by_name(file);
    if (language != nullptr && language->form == Language::Form::kBuilt && !certain.contains(file))
      continue;
    return fmt::format("it is stale: it declares {} as {}, which the code no longer does",
                       in_quotes(declaration.message), name_of(declaration.kind));
  }
  return "";
}

void check_registration(const Project& project, const Registration& registration,
                        Findings& findings) {
  if (registration.lacks_dashes) {
    findings.push_back(
        {.place = {{.file = registration.manifest}},
         .message = "`assertcat register` will not start the command: " + registration.fault,
         .help = "Put \"--\" between the manifest and the command.",
         .about = About::kEntryPoint});
  } else if (!registration.fault.empty()) {
    const std::string folder =
        project.manifests.empty() ? registration.manifest : project.manifests.front().folder;
    findings.push_back(
        {.place = {{.file = registration.manifest.empty() ? "/" : registration.manifest}},
         .message = "`assertcat register` will declare nothing: " + registration.fault,
         .help = "Keep the program in the image, and give both commands one folder that holds "
                 "nothing else. Name both by absolute paths that the image's user may read:",
         .paste = {"COPY --from=assertcat /assertcat /assertcat",
                   fmt::format(R"(RUN ["/assertcat", "build", "-o", {}])",
                               json_string(folder.empty() ? kUsualManifestFolder : folder))},
         .paste_into = PasteInto::kDockerfile,
         .about = About::kEntryPoint});
  }
  if (registration.is_run) return;
  for (const ManifestFacts& manifest : project.manifests) {
    if (is_named_by_variable(project, manifest)) continue;  // platform-variable says it
    findings.push_back(
        {.place = {{.file = manifest.file}},
         .message = "nothing declares this manifest: the image does not run `assertcat register`",
         .help = "Add to the Dockerfile:",
         .paste = lines_to_register(manifest.folder, *project.scope.config),
         .paste_into = PasteInto::kDockerfile});
  }
}

void check(const Facts& facts, const Project& project, Findings& findings) {
  if (project.registration) check_registration(project, *project.registration, findings);
  for (const ManifestFacts& manifest : project.manifests) {
    std::string cause = why_stale(facts, project, manifest);
    if (cause.empty()) continue;
    findings.push_back(
        {.place = {{.file = manifest.file}},
         .message = std::move(cause),
         .help = "Run `assertcat build` after the last step that changes the code."});
  }
}

Finding about_dropped_register(const Container& container) {
  const compose::Words given =
      container.entrypoint.value_or(container.command.value_or(compose::Words{}));
  const std::string_view key = container.entrypoint ? "entrypoint" : "command";
  const std::vector<ManifestFacts>& manifests = container.project.manifests;
  const std::vector<std::string> own = exact_arguments_of(container.plan->config);
  std::vector<std::string> words = {
      !own.empty() && file_name_of(own[0]) == "assertcat" ? own[0] : "/assertcat", "register",
      manifests.empty() ? std::string(kUsualManifestFolder) : manifests.front().folder, "--"};
  // Its variables stay variables: one may stand for several words, or for a password.
  std::string value;
  if (!given.is_list && llvm::StringRef(llvm::join(given.written, "")).contains('$')) {
    value = json_string(fmt::format("{} {}", llvm::join(words, " "), given.written.front()));
  } else {
    llvm::append_range(words, given.is_list ? given.written : given.words);
    value = exec_form(words);
  }
  return {.place = {given.location},
          .message = fmt::format("nothing declares the image's manifest: this {} replaces the one "
                                 "that runs `assertcat register`",
                                 key),
          .help = "Keep `register` in front:",
          .paste = {fmt::format("{}: {}", key, value)}};
}

void check_services(const Facts& facts, Findings& findings) {
  if (facts.checkout == nullptr) return;
  for (const Project& project : facts.projects) {
    const Container* container = facts.checkout->container_named(project.scope.scan.image);
    if (container != nullptr && container->drops_register)
      findings.push_back(about_dropped_register(*container));
  }
}

}  // namespace

constinit const Rule kManifestNotLoaded = {
    .id = "manifest-not-loaded",
    .severity = Severity::kWarning,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .summary = "The image's manifest is stale, or nothing declares it",
    .why =
        "`assertcat register` declares what is in the manifest when the container starts. A "
        "property that it does not declare is never reported as unreached, and one that is gone "
        "from the code fails every run.",
    .details =
        "The entry point is known only with `--image`. It may run `register` itself or in its "
        "script; a test command that does will do too. The image's user must be able to run the "
        "program and read the manifest, and an entry point that is `register` needs a command. A "
        "manifest is stale if it lacks a property "
        "of the catalog, or has one that no code in the image has. C++ properties count only where "
        "their source is in the catalog and does not depend on flags. Those of excluded and unread "
        "files do not count.",
    .example_language = "dockerfile",
    .bad =
        "RUN [\"/assertcat\", \"build\", \"-o\", \"/antithesis-manifest\"]\n"
        "COPY shop/ /app/shop/",
    .good =
        "COPY shop/ /app/shop/\n"
        "RUN [\"/assertcat\", \"build\", \"-o\", \"/antithesis-manifest\"]\n"
        "ENTRYPOINT [\"/assertcat\", \"register\", \"/antithesis-manifest\", \"--\"]",
    .check = check,
    .compare = check_services,
};

}  // namespace assertcat::audit
