#include "languages/cpp/schedule/schedule.h"

#include <algorithm>

namespace assertcat::cpp {

Schedule::Schedule(const Project& project, Shortcuts shortcuts, const Workers& workers)
    : project_(project),
      shortcuts_(shortcuts),
      workers_(workers),
      closure_(project),
      influences_(find_influences(project)) {}

bool Schedule::reports_on(const File& file, const Unit& unit) const {
  return !seen_.contains(&file) && (file.in_catalog || unit.file->in_catalog) && !file.excluded;
}

// closure_ is the unit's.
Schedule::View Schedule::view_of(const File& file, const Unit& unit) const {
  const bool depends_on_unit =
      &file == unit.file || llvm::any_of(influences_.find(&file)->second,
                                         [&](const File* other) { return closure_.holds(*other); });
  return {&file, unit.configuration, depends_on_unit ? &unit : nullptr};
}

std::vector<Job> Schedule::plan(std::span<const Unit* const> units,
                                llvm::function_ref<bool(const View&)> claim, bool with_irregular) {
  std::vector<Job> jobs;
  for (const Unit* unit : units) {
    const std::span<const File* const> files = closure_.of(*unit->file);
    Job job{.unit = unit};
    for (const File* file : files) {
      if (project_.member(*file).examined && reports_on(*file, *unit) &&
          claim(view_of(*file, *unit))) {
        job.examined.push_back(file);
      }
    }
    const bool irregular =
        with_irregular && unit->left_out == LeftOut::kNo &&
        project_.node(*unit->file).reaches_sdk &&
        llvm::any_of(files, [&](const File* file) { return project_.node(*file).irregular; });
    if (job.examined.empty() && !irregular) continue;
    // The scopes around a fragment are in the code of the files that include it.
    const bool has_fragment = llvm::any_of(job.examined, [&](const File* file) {
      return project_.member(*file).nests && file != unit->file;
    });
    for (const File* file : job.examined)
      llvm::append_range(job.needed, project_.member(*file).code_needs.files);
    for (const File* file : files) {
      if (project_.member(*file).gates_includes)
        llvm::append_range(job.needed, project_.member(*file).test_needs.files);
      if (project_.node(*file).irregular) job.needed.push_back(file);
      if (has_fragment && project_.member(*file).examined && project_.member(*file).nests &&
          !reports_on(*file, *unit)) {
        job.examined.push_back(file);
        llvm::append_range(job.needed, project_.member(*file).code_needs.files);
      }
    }
    jobs.push_back(std::move(job));
  }
  return jobs;
}

llvm::DenseSet<std::pair<const File*, const Configuration*>> Schedule::run(std::vector<Job> jobs) {
  constexpr Depth kEverything = {.all_includes = true, .system_headers = true, .all_code = true};
  const size_t first = readings_.size();
  readings_.resize(first + jobs.size());
  workers_.for_each("Preprocessing C++", jobs.size(), [&](size_t item, unsigned) {
    Job job = jobs[item];
    const auto reports = [&](const File& file) { return reports_on(file, *job.unit); };
    job.reports_on = reports;
    readings_[first + item] =
        read_unit(project_, job, shortcuts_ == Shortcuts::kOn ? Depth{} : kEverything);
  });
  llvm::DenseSet<std::pair<const File*, const Configuration*>> unsettled;
  for (size_t item = 0; item < jobs.size(); ++item) {
    const Reading& reading = readings_[first + item];
    for (const File* file : jobs[item].examined) {
      if (!llvm::is_contained(reading.seen, file) || llvm::is_contained(reading.sensitive, file)) {
        unsettled.insert({file, jobs[item].unit->configuration});
      }
    }
  }
  return unsettled;
}

void Schedule::read(std::span<const Unit> units) {
  const size_t first = readings_.size();
  std::vector<const Unit*> order;
  for (const Unit& unit : units) order.push_back(&unit);
  if (shortcuts_ == Shortcuts::kOff) {
    std::vector<Job> jobs;
    jobs.reserve(order.size());
    for (const Unit* unit : order) jobs.push_back({.unit = unit});
    run(std::move(jobs));
  } else {
    // Units that must be read anyway take the headers first.
    std::ranges::sort(order, {}, [&](const Unit* unit) {
      return std::pair(!project_.member(*unit->file).examined, unit);
    });
    llvm::DenseSet<View> claimed;
    const auto unsettled =
        run(plan(order, [&](const View& view) { return claimed.insert(view).second; }, true));
    const auto is_unsettled = [&](const View& view) {
      const auto [file, configuration, unit] = view;
      return unit == nullptr && unsettled.contains({file, configuration});
    };
    if (!unsettled.empty()) run(plan(order, is_unsettled, false));
  }
  for (Reading& reading : std::span(readings_).subspan(first)) {
    seen_.insert(reading.seen.begin(), reading.seen.end());
    reading.seen = reading.sensitive = std::vector<const File*>();
  }
}

}  // namespace assertcat::cpp
