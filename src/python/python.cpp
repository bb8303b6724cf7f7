#include "python/python.h"

#include <algorithm>
#include <deque>

#include "fs/path.h"
#include "python/bounds.h"
#include "python/program/neighbours.h"
#include "python/program/sdk_names.h"
#include "python/sites/site_finder.h"
#include "support/text.h"

namespace assertcat::python {
namespace {

// What reading one file by itself gave.
struct FirstPass {
  Catalog catalog;
  bool needs_program = false;
};

FirstPass read_alone(const FileSystem& file_system, File& file, Shortcuts shortcuts) {
  FirstPass pass;
  ErrorOr<std::string> bytes = file_system.read(file.source.real_path, kMaxFileBytes);
  if (!bytes) {
    if (file.in_catalog) {
      pass.catalog.observations.push_back({{.file = file.source.path},
                                           Observation::Type::kUnreadable,
                                           describe_read_error(bytes.getError(), kMaxFileBytes)});
    }
    return pass;
  }
  file.glance = glance_at(*bytes, file.source.real_path);
  if (!file.glance.may_assert && shortcuts == Shortcuts::kOn) return pass;

  file.module = std::make_unique<Module>(file.source, decode_source(std::move(*bytes)), shortcuts);
  // Whether a file is the SDK's own depends on the files beside it.
  const bool may_be_sdk = contains(parent_of(file.source.real_path), kSdkPackage) &&
                          file.glance.imports_sdk && contains(file.module->source().text, "._");
  pass.needs_program = may_be_sdk || !file.in_catalog || shortcuts == Shortcuts::kOff;
  try {
    if (!pass.needs_program) pass.catalog = SiteFinder(nullptr).find({{file.module.get()}});
  } catch (const NeedsProgram&) {
    pass.needs_program = true;
  }
  if (file.module->damage() && file.glance.imports_sdk && file.in_catalog) {
    pass.catalog.observations.push_back(*file.module->damage());
  }
  if (!pass.needs_program) file.module.reset();
  return pass;
}

// Adds the neighbours to `files` as it goes. Gives those that need the others.
std::vector<File*> read_each_alone(const FileSystem& file_system, std::deque<File>& files,
                                   Shortcuts shortcuts, const Workers& workers, Catalog& catalog) {
  Neighbours neighbours(file_system, files);
  std::vector<File*> unsettled;
  for (size_t done = 0; done < files.size();) {
    std::vector<FirstPass> passes(files.size() - done);
    workers.for_each("Reading Python", passes.size(), [&](size_t item, unsigned) {
      passes[item] = read_alone(file_system, files[done + item], shortcuts);
    });
    size_t site_count = catalog.sites.size();
    for (const FirstPass& pass : passes) site_count += pass.catalog.sites.size();
    catalog.sites.reserve(site_count);
    for (FirstPass& pass : passes) {
      File& file = files[done++];
      catalog.append(std::move(pass.catalog));
      if (pass.needs_program) unsettled.push_back(&file);
      neighbours.add_imported_by(file);
    }
  }
  return unsettled;
}

Catalog read_together(Program& program, std::span<File* const> files) {
  std::vector<Module*> modules;
  for (File* file : files) {
    if (!program.finder().is_in_sdk(file->source.real_path)) modules.push_back(file->module.get());
  }
  Catalog catalog = SiteFinder(&program).find(modules);
  catalog.observations.insert(catalog.observations.end(), program.damage().begin(),
                              program.damage().end());
  return catalog;
}

}  // namespace

// Most files either have nothing to do with the SDK, or call it with literal messages. Those are
// settled one by one, on all cores, and forgotten. The rest are then read together.
Catalog extract(const FileSystem& file_system, std::span<const SourceFile> sources,
                Shortcuts shortcuts, const Workers& workers) {
  std::deque<File> files;
  for (const SourceFile& source : sources) files.push_back({.source = source});
  Catalog catalog;
  const std::vector<File*> unsettled =
      read_each_alone(file_system, files, shortcuts, workers, catalog);
  const auto names_sdk = [](const File& file) { return file.glance.names_sdk; };
  if (!unsettled.empty() && std::ranges::any_of(files, names_sdk)) {
    run_on_deep_stack([&] {
      Program program(file_system, files, shortcuts, workers);
      catalog.append(read_together(program, unsettled));
    });
  }
  return catalog;
}

}  // namespace assertcat::python
