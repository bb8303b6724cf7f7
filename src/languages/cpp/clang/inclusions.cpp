#include "languages/cpp/clang/inclusions.h"

#include <algorithm>

#include <fmt/core.h>

#include "languages/cpp/bounds.h"
#include "languages/cpp/cpp.h"

namespace assertcat::cpp {
namespace {

std::string sdk_stand_in(Sdk sdk, bool with_includes) {
  std::string text;
  const auto define = [&](std::string_view name) {
    text += fmt::format("#define {0}(...) {1}{0}(__VA_ARGS__)\n", name, kMarker);
  };
  std::ranges::for_each(macros_of(sdk), define);
  if (sdk == Sdk::kCpp) {
    text += "#define NAMED_LIST(...) (__VA_ARGS__)\n";
    define(kRawMacro);
  } else {
    text += fmt::format("#define {}\n#ifdef {}\n", kCGuard, kShortNamesSwitch);
    for (const std::string_view name : macros_of(sdk)) {
      text += fmt::format("#define {}(...) {}(__VA_ARGS__)\n",
                          kLanguage.spellings.of(*assertion_named(name)), name);
    }
    text += "#endif\n";
  }
  if (!with_includes) return text;
  for (const std::string_view name : includes_of(sdk)) text += fmt::format("#include <{}>\n", name);
  return text;
}

}  // namespace

Inclusions::Inclusions(const Project& project, const Job& job, const Depth& depth)
    : project_(project),
      job_(job),
      depth_(depth),
      examined_(job.examined.begin(), job.examined.end()) {
  if (depth.all_includes) return;
  states_.resize(project.id_limit());
  needed_macros_.resize(project.macros().count());
  for (const Sdk sdk : {Sdk::kCpp, Sdk::kC}) set_state(project.files().sdk(sdk), State::kNeeded);
  for (const File* file : job.examined) set_state(*file, State::kNeeded);
  for (const File* file : job.needed) set_state(*file, State::kNeeded);
  for (const Needs* needs : job.needs) {
    for (const File* file : needs->files) set_state(*file, State::kNeeded);
    for (const MacroId macro : needs->macros) needed_macros_.set(macro);
  }
}

FoundHeader Inclusions::find(HeaderName header, const Inclusion& includer, bool next) const {
  FoundHeader found = project_.search().find(header, *includer.file, job_.unit->configuration->path,
                                             next ? includer.next_folder : 0);
  if (found.file != nullptr && project_.node(*found.file).is_sdk)
    found.file = &project_.files().sdk(project_.node(*found.file).sdk());
  return found;
}

bool Inclusions::can_skip(const File& header) {
  if (finished_.contains(&header)) return true;
  if (project_.node(header).system) return !depth_.system_headers;
  return !depth_.all_includes && header.id < states_.size() && !leads_to_needed(header);
}

void Inclusions::set_state(const File& file, State state) {
  const State before = std::exchange(states_[file.id], state);
  if (!project_.is_included(file)) return;
  if (before == State::kNeeded) --needed_headers_;
  if (state == State::kNeeded) ++needed_headers_;
}

size_t Inclusions::skip_includes(const Inclusion& includer, size_t offset) {
  const auto run = std::ranges::upper_bound(includer.includes, offset, {}, &IncludeRun::end);
  if (run == includer.includes.end() || run->begin > offset) return offset;
  if (needed_headers_ == 0) return run->end;
  const std::vector<Targets>& targets = project_.member(*includer.file).targets;
  const auto offset_of = [&](const Outline::Line& line) -> size_t {
    return run->begin + (line.text.data() - run->lines.front().text.data());
  };
  const auto is_needed = [&](const File* header) { return leads_to_needed(*header); };
  for (auto line = std::ranges::lower_bound(run->lines, offset, {}, offset_of);
       line != run->lines.end(); ++line) {
    if (llvm::any_of(targets[line->index], is_needed)) return offset_of(*line);
  }
  return run->end;
}

// Needs only ever shrink, so a search that finds none rules out all that it passed.
bool Inclusions::leads_to_needed(const File& start) {
  if (states_[start.id] != State::kUnknown) return states_[start.id] == State::kNeeded;
  const IncludeNode& node = project_.node(start);
  if (node.reaches_sdk && states_[project_.files().sdk(node.sdk()).id] == State::kNeeded)
    return true;
  passed_.clear();
  passed_.push_back(&start);
  states_[start.id] = State::kPassed;
  bool leads = false;
  for (size_t i = 0; i < passed_.size() && !leads; ++i) {
    for (const File* header : project_.node(*passed_[i]).includes) {
      State& state = states_[header->id];
      leads = state == State::kNeeded;
      if (leads) break;
      if (state != State::kUnknown || project_.node(*header).system) continue;
      state = State::kPassed;
      passed_.push_back(header);
    }
  }
  for (const File* file : passed_) states_[file->id] = leads ? State::kUnknown : State::kUseless;
  return leads;
}

// Leaves out the macros that the job does not need, the system's headers, and each conditional
// group that is then empty.
void Inclusions::keep_needed_directives(Inclusion& inclusion) {
  using Kind = Outline::Line::Kind;
  const Outline& outline = project_.files().outline(*inclusion.file);
  const std::vector<Targets>& targets = project_.member(*inclusion.file).targets;
  const std::span<const MacroId> macros = project_.macros().ids_in(*inclusion.file);
  std::string& text = texts_.emplace_back();
  std::vector<IncludeRun>& includes = include_runs_.emplace_back();
  std::vector<size_t> groups;  // where each open one starts
  size_t useful = 0;           // the end of the last line that is no mere condition
  for (size_t at = 0; at < outline.lines.size(); ++at) {
    const auto& [kind, index, line] = outline.lines[at];
    if (kind == Kind::kInert || (kind == Kind::kMacro && !needed_macros_[macros[index]]) ||
        (kind == Kind::kInclude && targets[index].empty())) {
      continue;
    }
    const size_t begin = text.size();
    if (kind == Kind::kInclude) {
      const auto run = std::span(outline.lines).subspan(at, outline.includes[index].run);
      text.append(line.begin(), run.back().text.end());
      includes.push_back({begin, text.size(), run});
      at += run.size() - 1;
    } else {
      text += line;
    }
    if (kind == Kind::kIf) {
      groups.push_back(begin);
    } else if (kind == Kind::kEndif && !groups.empty()) {
      if (useful <= groups.back()) text.resize(groups.back());
      groups.pop_back();
    } else if (kind != Kind::kElse) {
      useful = text.size();
    }
  }
  inclusion.text = text;
  inclusion.includes = includes;
}

std::string_view Inclusions::whole_text(const File& file, const ConstantTable* constants) {
  const auto [known, is_new] = whole_texts_.try_emplace(&file);
  if (is_new) {
    SourceText source = constants != nullptr
                            ? SourceText{constants->text_with(depth_.named_constants)}
                            : project_.files().read(file);
    known->second = texts_.emplace_back(source.error.empty() ? std::move(source.text) : "");
  }
  return known->second;
}

Inclusion Inclusions::enter(const FoundHeader& header, int depth) {
  const File& file = *header.file;
  ++count_;
  Inclusion inclusion{.file = &file, .next_folder = header.next_folder, .depth = depth};
  const Outline& outline = project_.files().outline(file);
  if (project_.node(file).is_sdk) {
    inclusion.text =
        texts_.emplace_back(sdk_stand_in(project_.node(file).sdk(), depth_.system_headers));
  } else if (depth_.all_code && !project_.node(file).system) {
    if (!depth_.all_files && &file != job_.unit->file)
      inclusion.constants = project_.constants_in(file);
    inclusion.text = whole_text(file, inclusion.constants);
    inclusion.has_code = true;
    inclusion.is_searched =
        depth_.all_files || examined_.contains(&file) || !project_.member(file).examined;
  } else {
    inclusion.has_code = inclusion.is_searched = examined_.contains(&file);
    inclusion.text = inclusion.has_code ? project_.member(file).excerpt : outline.directives;
    if (!inclusion.has_code && !depth_.all_includes && project_.is_member(file) &&
        !project_.member(file).hides_includes) {
      keep_needed_directives(inclusion);
    }
  }
  if (project_.node(file).is_sdk) mark_once(file);
  const bool is_last_time = project_.node(file).is_sdk || outline.pragma_once ||
                            (outline.guard_covers_all && !project_.member(file).shares_guard);
  if (is_last_time && file.id < states_.size()) set_state(file, State::kUseless);
  bytes_ += inclusion.text.size();
  return inclusion;
}

std::optional<std::string> Inclusions::limit_passed(int depth) const {
  if (depth > kMaxIncludeDepth) {
    return fmt::format("includes nest deeper than the limit of {}", kMaxIncludeDepth);
  }
  if (count_ > kMaxInclusions) {
    return fmt::format("it includes more than the limit of {} files", kMaxInclusions);
  }
  if (bytes_ > kMaxUnitBytes / 2) {
    return fmt::format("with its includes it is larger than the limit of {} MiB",
                       kMaxUnitBytes >> 21);
  }
  return std::nullopt;
}

}  // namespace assertcat::cpp
