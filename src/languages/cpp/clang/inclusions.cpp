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
    text += fmt::format("#define ANTITHESIS_SDK_C_H\n#ifdef {}\n", kShortNamesSwitch);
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

Inclusions::Inclusions(const Project& project, const Job& job, Depth depth)
    : project_(project),
      job_(job),
      depth_(depth),
      examined_(job.examined.begin(), job.examined.end()) {
  if (depth.all_includes) return;
  states_.resize(project.id_limit());
  stamps_.resize(project.id_limit());
  for (const Sdk sdk : {Sdk::kCpp, Sdk::kC}) states_[project.files().sdk(sdk).id] = State::kNeeded;
  for (const File* file : job.examined) states_[file->id] = State::kNeeded;
  for (const File* file : job.needed) states_[file->id] = State::kNeeded;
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

// Needs only ever shrink, so a search that finds none rules out all that it passed.
bool Inclusions::leads_to_needed(const File& start) {
  if (states_[start.id] != State::kUnknown) return states_[start.id] == State::kNeeded;
  std::vector<const File*> passed = {&start};
  stamps_[start.id] = ++stamp_;
  for (size_t i = 0; i < passed.size(); ++i) {
    for (const File* header : project_.node(*passed[i]).includes) {
      if (states_[header->id] == State::kNeeded) return true;
      if (states_[header->id] == State::kUnknown &&
          std::exchange(stamps_[header->id], stamp_) != stamp_ && !project_.node(*header).system) {
        passed.push_back(header);
      }
    }
  }
  for (const File* file : passed) states_[file->id] = State::kUseless;
  return false;
}

std::string_view Inclusions::whole_text(const File& file) {
  const auto [known, is_new] = whole_texts_.try_emplace(&file);
  if (is_new) {
    SourceText source = project_.files().read(file);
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
    inclusion.text = whole_text(file);
    inclusion.has_code = true;
  } else {
    inclusion.has_code = examined_.contains(&file);
    inclusion.text = inclusion.has_code ? project_.member(file).excerpt : outline.directives;
  }
  if (project_.node(file).is_sdk) mark_once(file);
  if ((project_.node(file).is_sdk || outline.is_read_once()) && file.id < states_.size()) {
    states_[file.id] = State::kUseless;
  }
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
