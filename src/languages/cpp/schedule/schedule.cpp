#include "languages/cpp/schedule/schedule.h"

#include <algorithm>

namespace assertcat::cpp {

Schedule::Schedule(const Project& project, Shortcuts shortcuts, const Workers& workers)
    : project_(project),
      shortcuts_(shortcuts),
      workers_(workers),
      influences_(find_influences(project)),
      closure_(project, influences_),
      flag_contexts_(project),
      last_flag_contexts_(influences_.relevances.size()) {}

bool Schedule::reports_on(const File& file, const Unit& unit) const {
  return !seen_.contains(&file) && (file.in_catalog || unit.file->in_catalog) && !file.excluded;
}

size_t Schedule::flag_context_of(const Unit& unit, size_t relevance) {
  FlagContext& flags = last_flag_contexts_[relevance];
  if (std::exchange(flags.configuration, unit.configuration) != unit.configuration)
    flags.number = flag_contexts_.of(*unit.configuration, influences_.relevances[relevance]);
  return flags.number;
}

// closure_ is the unit's.
Schedule::View Schedule::view_of(const File& file, const Unit& unit) {
  const Influences::OnFile& influences = influences_.on[file];
  const bool depends_on_unit =
      &file == unit.file ||
      llvm::any_of(influences.files, [&](const File* other) { return closure_.holds(*other); });
  const size_t relevance = depends_on_unit ? Influences::kToAnyFile : influences.relevance;
  return {&file, flag_context_of(unit, relevance),
          depends_on_unit ? preambles_->of(file, unit) : 0};
}

void Schedule::add_needs(std::span<const File* const> closure, Job& job) const {
  // The scopes around a fragment are in the code of the files that include it.
  const bool has_fragment = llvm::any_of(job.examined, [&](const File* file) {
    return project_.member(*file).nests && file != job.unit->file;
  });
  for (const File* file : closure) {
    const Member& member = project_.member(*file);
    if (member.gates_includes) job.needs.push_back(&member.gate_needs);
    if (member.hides_includes) job.needed.push_back(file);
    if (has_fragment && member.examined && member.nests && !reports_on(*file, *job.unit))
      job.examined.push_back(file);
  }
  for (const File* file : job.examined) job.needs.push_back(&project_.member(*file).code_needs);
}

std::vector<Schedule::Planned> Schedule::plan(
    std::span<const Unit* const> units, llvm::function_ref<bool(const View&, const Unit&)> claim,
    Pass pass) {
  closure_.forget();
  std::vector<Planned> jobs;
  for (const Unit* unit : units) {
    // A view that is unsettled is of interest to every unit.
    if (pass == Pass::kAgain) closure_.forget();
    const std::span<const File* const> files =
        closure_.of(*unit->file, flag_context_of(*unit, Influences::kToAnyFile));
    Planned planned{.job = {.unit = unit}};
    for (const File* file : files) {
      if (!project_.member(*file).examined || !reports_on(*file, *unit)) continue;
      const View view = view_of(*file, *unit);
      if (!claim(view, *unit)) continue;
      planned.job.examined.push_back(file);
      planned.views.push_back(view);
    }
    const auto is_irregular = [&](const File* file) { return project_.node(*file).irregular; };
    if (planned.views.empty() &&
        !(pass == Pass::kFirst && unit->left_out == LeftOut::kNo &&
          project_.node(*unit->file).reaches_sdk && llvm::any_of(files, is_irregular))) {
      continue;
    }
    add_needs(files, planned.job);
    jobs.push_back(std::move(planned));
  }
  return jobs;
}

Schedule::UnsettledViews Schedule::run(std::span<const Planned> planned) {
  const bool all = shortcuts_ == Shortcuts::kOff;
  const Depth depth{.all_includes = all, .system_headers = all, .all_code = all, .all_files = all};
  const size_t first = readings_.size();
  readings_.resize(first + planned.size());
  workers_.for_each("Preprocessing C++", planned.size(), [&](size_t item, unsigned) {
    Job job = planned[item].job;
    const auto reports = [&](const File& file) { return reports_on(file, *job.unit); };
    job.reports_on = reports;
    readings_[first + item] = read_unit(project_, job, depth);
    repeats_.drop_from(readings_[first + item], *job.unit->file);
  });
  UnsettledViews unsettled;
  for (size_t item = 0; item < planned.size(); ++item) {
    const Reading& reading = readings_[first + item];
    llvm::DenseSet<const File*> settled(reading.seen.begin(), reading.seen.end());
    for (const File* file : reading.sensitive) settled.erase(file);
    std::optional<Unsettled> why;
    for (const View& view : planned[item].views) {
      if (!reading.names_unit && settled.contains(std::get<const File*>(view))) continue;
      if (!why) why = unsettled_by(reading);
      Unsettled& known = unsettled.try_emplace(view, *why).first->second;
      if (reading.names_unit) known = *why;
    }
  }
  return unsettled;
}

Schedule::Unsettled Schedule::unsettled_by(const Reading& reading) const {
  if (reading.names_unit) return {};
  auto relevance = std::make_shared<Relevance>(influences_.relevances[Influences::kToAnyFile]);
  llvm::append_range(relevance->macros, reading.met_flags);
  llvm::sort(relevance->macros);
  return {std::move(relevance)};
}

// One unit reads each view. Where that does not settle it, so does each that may see it otherwise.
void Schedule::read_shared(std::span<const Unit* const> units) {
  Preambles& preambles = preambles_.emplace(project_);
  llvm::DenseMap<View, const Unit*> readers;
  FileTable<View> last_views;  // spare the hashing, for a header that most units include
  last_views.grow(project_.id_limit());
  const auto is_new = [&](const View& view, const Unit& unit) {
    return std::exchange(last_views.edit(*std::get<const File*>(view)), view) != view &&
           readers.try_emplace(view, &unit).second;
  };
  UnsettledViews unsettled = run(plan(units, is_new, Pass::kFirst));
  if (unsettled.empty()) return;

  llvm::DenseMap<View, size_t> first_preambles;  // the reader of a view is the first to have it
  llvm::DenseSet<std::tuple<const File*, const Configuration*, size_t>> claimed;
  const auto differs = [&](const View& view, const Unit& unit) {
    const auto found = unsettled.find(view);
    if (found == unsettled.end()) return false;
    const File* file = std::get<const File*>(view);
    const Relevance* relevance = found->second.relevance.get();
    const size_t preamble =
        relevance != nullptr ? preambles.of(*file, unit) : preambles.of_whole(unit);
    const Configuration* first = readers.lookup(view)->configuration;
    const bool is_like_first =
        first_preambles.try_emplace(view, preamble).first->second == preamble &&
        (unit.configuration == first ||
         (relevance != nullptr && flag_contexts_.of(*unit.configuration, *relevance) ==
                                      flag_contexts_.of(*first, *relevance)));
    return !is_like_first && claimed.insert({file, unit.configuration, preamble}).second;
  };
  unsettled = run(plan(units, differs, Pass::kAgain));
  // Only a later reading may come to a __BASE_FILE__.
  UnsettledViews naming_units;
  for (const auto& [view, why] : unsettled) {
    if (why.relevance == nullptr) naming_units[view] = why;
  }
  unsettled = std::move(naming_units);
  if (!unsettled.empty()) run(plan(units, differs, Pass::kAgain));
}

void Schedule::read(std::span<const Unit> units) {
  if (units.empty()) return;
  const size_t first = readings_.size();
  std::vector<const Unit*> order;
  for (const Unit& unit : units) order.push_back(&unit);
  if (shortcuts_ == Shortcuts::kOff) {
    std::vector<Planned> jobs;
    jobs.reserve(order.size());
    for (const Unit* unit : order) jobs.push_back({.job = {.unit = unit}});
    run(jobs);
  } else {
    // Units that must be read anyway take the headers first.
    std::ranges::sort(order, {}, [&](const Unit* unit) {
      return std::pair(!project_.member(*unit->file).examined, unit);
    });
    read_shared(order);
  }
  for (Reading& reading : std::span(readings_).subspan(first)) {
    seen_.insert(reading.seen.begin(), reading.seen.end());
    reading.seen = reading.sensitive = std::vector<const File*>();
  }
}

}  // namespace assertcat::cpp
