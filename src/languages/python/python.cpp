#include "languages/python/python.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>

#include "languages/python/program/installed.h"
#include "languages/python/program/neighbours.h"
#include "languages/python/program/project.h"
#include "languages/python/program/sdk_names.h"
#include "languages/python/sites/site_finder.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/shebang.h"

namespace assertcat::python {
namespace {

// What reading one file by itself gave.
struct FirstPass {
  Catalog catalog;
  bool needs_project = false;
};

FirstPass read_alone(const FileSystem& file_system, File& file, Shortcuts shortcuts) {
  FirstPass pass;
  ErrorOr<std::string> bytes = file_system.read(file.source.real_path, kMaxFileBytes);
  if (!bytes) {
    pass.catalog.observations.push_back(failed_read(file.source.path, bytes.getError()));
    return pass;
  }
  file.prefiltered = prefilter(*bytes, file.source.real_path);
  if (!file.prefiltered.may_assert && shortcuts == Shortcuts::kOn) return pass;

  file.module = std::make_unique<Module>(file.source, decode_source(std::move(*bytes)), shortcuts);
  // A file's `ignore` comments are checked if it has sites, so those must be known.
  if (file.judged_elsewhere && contains(file.module->source().text, kCommentMark)) {
    file.judged_elsewhere = {};
  }
  // Whether a file is the SDK's own depends on the files beside it.
  const bool may_be_sdk = contains(parent_of(file.source.real_path), kSdkPackage) &&
                          file.prefiltered.imports_sdk &&
                          contains(file.module->source().text, "._");
  pass.needs_project = may_be_sdk || !file.in_catalog || shortcuts == Shortcuts::kOff;
  if (!pass.needs_project) {
    Project alone(file, shortcuts);
    Catalog found = find_sites(alone, {{file.module.get()}});
    pass.needs_project = alone.needs_other_files();
    if (!pass.needs_project) pass.catalog = std::move(found);
  }
  // The damage may lie in the import itself.
  if (file.module->damage() && file.in_catalog &&
      (file.prefiltered.imports_sdk || contains(file.module->source().text, kAssertionsModule))) {
    pass.catalog.observations.push_back(*file.module->damage());
  }
  if (!pass.needs_project) file.module.reset();
  return pass;
}

class Extraction {
 public:
  Extraction(const FileSystem& file_system, Shortcuts shortcuts, const Workers& workers)
      : file_system_(file_system), shortcuts_(shortcuts), workers_(workers) {}

  Catalog run(const Sources& sources) {
    std::vector<const SourceFile*> installed;
    File::Test judged;
    if (sources.is_judged_elsewhere) judged = sources.is_judged_elsewhere;
    for (const SourceFile& source : sources.own) {
      const std::string_view package = installed_package_of(source.real_path);
      if (package.empty()) {
        files_.push_back({.source = source, .judged_elsewhere = judged});
      } else {
        installed.push_back(&source);
      }
    }
    read_new_files_alone();
    for (const SourceFile* source :
         reaching_the_sdk(file_system_, installed, files_, workers_, catalog_)) {
      files_.push_back({.source = *source, .is_installed = true});
    }
    Neighbours neighbours(file_system_, files_, catalog_);
    for (size_t done = 0; done < files_.size();) {
      read_new_files_alone();
      while (done < files_read_) neighbours.add_imported_by(files_[done++]);
    }
    const auto names_sdk = [](const File& file) { return file.prefiltered.names_sdk; };
    if (!unsettled_.empty() && std::ranges::any_of(files_, names_sdk)) {
      run_on_deep_stack([&] { read_together(); });
    }
    return std::move(catalog_);
  }

 private:
  // Results join the catalog in order as they come, so that their memory serves the next files.
  void read_new_files_alone() {
    const size_t first = files_read_;
    std::vector<std::optional<FirstPass>> passes(files_.size() - first);
    std::mutex mutex;
    workers_.for_each("Reading Python", passes.size(), [&](size_t item, unsigned) {
      FirstPass pass = read_alone(file_system_, files_[first + item], shortcuts_);
      const std::scoped_lock lock(mutex);
      passes[item] = std::move(pass);
      while (files_read_ < files_.size() && passes[files_read_ - first])
        add_next(std::move(*passes[files_read_ - first]));
    });
  }

  void add_next(FirstPass pass) {
    const File& file = files_[files_read_++];
    if (pass.needs_project) unsettled_.push_back(&file);
    // Moving sites is dear and untouched memory is free, so the files so far forecast the rest.
    const size_t sites = catalog_.sites.size() + pass.catalog.sites.size();
    if (sites > catalog_.sites.capacity())
      catalog_.sites.reserve(std::min(sites * 16, sites * files_.size() / files_read_ * 5 / 4));
    catalog_.append(std::move(pass.catalog));
  }

  void read_together() {
    Project project(file_system_, files_, shortcuts_, workers_, catalog_);
    std::vector<Module*> modules;
    for (const File* file : unsettled_) {
      if (!project.finder().is_in_sdk(file->source.real_path))
        modules.push_back(file->module.get());
    }
    catalog_.append(find_sites(project, modules));
  }

  const FileSystem& file_system_;
  Shortcuts shortcuts_;
  const Workers& workers_;
  std::deque<File> files_;
  size_t files_read_ = 0;
  std::vector<const File*> unsettled_;
  Catalog catalog_;
};

// Most files either have nothing to do with the SDK, or call it with literal messages. Those are
// settled one by one, on all cores, and forgotten. The rest are then read together.
Catalog extract(const Sources& sources, const Workers& workers) {
  return Extraction(sources.files, sources.shortcuts, workers).run(sources);
}

// A BOM or a backslash before the shebang's "!" keeps a script from starting, but not from being
// Python.
bool is_script(std::string_view head) {
  std::string line(without_bom(head));
  if (line.starts_with("#\\!")) line.erase(1, 1);
  const std::optional<Shebang> shebang = parse_shebang(line);
  return shebang && shebang->runs_python();
}

}  // namespace

const Language kLanguage{.name = "python",
                         .title = "Python",
                         .endings = ".py .pyw",
                         .is_script = is_script,
                         .form = Language::Form::kInterpreted,
                         .declarer = Language::Declarer::kPlatform,
                         .spellings = Spellings(Spellings::Case::kSnake),
                         .platform_tool = "scanner",
                         .extract = extract};

}  // namespace assertcat::python
