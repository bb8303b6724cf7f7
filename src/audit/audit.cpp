#include "audit/audit.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include "audit/rules/rules.h"
#include "audit/source_text.h"
#include "fs/path.h"
#include "support/text.h"
#include "walk/file_language.h"

namespace assertcat::audit {
namespace {

Findings apply_rule(const Rule& rule, const Facts& facts) {
  Findings findings;
  if (rule.compare != nullptr) rule.compare(facts, findings);
  for (const Survey& survey : facts.surveys) {
    const size_t start = findings.size();
    if (rule.check != nullptr) rule.check(facts, survey, findings);
    for (Finding& added : llvm::drop_begin(findings, start)) {
      added.place.location.image = survey.image;
    }
  }
  for (Finding& finding : findings) {
    finding.rule = &rule;
    if (!finding.severity) finding.severity = rule.severity;
  }
  return findings;
}

void sort_and_drop_repeats(Findings& findings) {
  std::map<const Rule*, size_t> ranks;
  for (const Rule* rule : all_rules()) ranks.emplace(rule, ranks.size());
  const auto key = [&](const Finding& finding) {
    return std::tie(ranks[finding.rule], finding.place.location, finding.message);
  };
  std::ranges::sort(findings, {}, key);
  const auto same = [&](const Finding& a, const Finding& b) { return key(a) == key(b); };
  findings.erase(std::unique(findings.begin(), findings.end(), same), findings.end());
}

// The path from `folder` if it lies below, else the path as it is.
std::string relative_to(const std::string& folder, const std::string& path) {
  if (folder.empty() || path.size() <= folder.size() || !is_within(path, folder)) return path;
  return path.substr(folder.size() + (folder.ends_with('/') ? 0 : 1));
}

// The places that lie in one file.
struct FileUses {
  std::vector<Finding*> findings;
  std::vector<Place*> places;
  Findings faulty_comments;
};

class FileReader {
 public:
  FileReader(const Subject& subject, const Survey& survey, const std::string& file)
      : subject_(subject), survey_(survey), file_(file) {
    const bool is_the_catalog =
        survey.walk.entries.size() == 1 && survey.walk.entries[0].target == survey.walk.catalog;
    path_ = is_the_catalog && !file.starts_with('/') ? survey.walk.catalog
                                                     : join_path(survey.walk.catalog, file);
    const ErrorOr<Resolved> real = resolve(*subject.files, path_);
    if (real && real->status.type == FileType::kRegular) path_ = real->path;
    const std::optional<Language> language = language_by_name(file);
    is_text_ = real && real->status.type == FileType::kRegular && language != Language::kJava &&
               language != Language::kDotnet;
  }

  void fill_in(FileUses& uses) const {
    std::string bytes = read();
    if (uses.places.empty() && !contains(bytes, "assertcat:")) return;
    const SourceText text(std::move(bytes));
    for (Place* place : uses.places) fill_in(text, *place);
    const std::vector<std::string_view> in_the_file = ignored_ids_in(text.all());
    for (const std::string_view id : in_the_file) {
      if (find_rule(id) == nullptr) uses.faulty_comments.push_back(unknown_rule(text, id));
    }
    for (Finding* finding : uses.findings) {
      // The line of a removed property is that of an older text.
      if (finding->rule == &kRemovedProperty) finding->place.excerpt.reset();
      if (in_the_file.empty() || finding->rule->silenced == Silenced::kNever) continue;
      const std::vector<std::string_view> ids =
          finding->rule->silenced == Silenced::kInTheFile
              ? in_the_file
              : ignored_ids_in(text.lines_around(finding->place.location));
      // A silenced finding loses its rule.
      if (llvm::is_contained(ids, finding->rule->id)) finding->rule = nullptr;
    }
  }

 private:
  [[nodiscard]] std::string read() const {
    if (!is_text_) return "";
    const ErrorOr<std::string> head = subject_.files->read_head(path_, FileSystem::kMaxHeadBytes);
    if (!head || head->find('\0') != std::string::npos) return "";
    ErrorOr<std::string> text = subject_.files->read(path_, kMaxTextBytes);
    return text ? std::move(*text) : "";
  }

  void fill_in(const SourceText& text, Place& place) const {
    place.excerpt = text.excerpt_at(place.location);
    place.location.file = relative_to(survey_.walk.catalog, file_);
    place.real_path =
        subject_.is_whole_system ? path_ : relative_to(subject_.working_directory, path_);
  }

  [[nodiscard]] Finding unknown_rule(const SourceText& text, std::string_view id) const {
    Finding finding{.place = {{.image = survey_.image, .line = text.line_of(id)}},
                    .message = describe_unknown_rule(id),
                    .help = "Correct the name in the `assertcat: ignore[...]` comment.",
                    .severity = kUnknownRule.severity,
                    .rule = &kUnknownRule};
    fill_in(text, finding.place);
    return finding;
  }

  const Subject& subject_;
  const Survey& survey_;
  const std::string& file_;
  std::string path_;
  bool is_text_ = false;
};

// Where a comment may stand although there is no finding.
void add_files_that_assert(const Survey& survey, std::map<Location, FileUses>& by_file) {
  for (const Catalog* catalog : {&survey.catalog, &survey.outside}) {
    std::string_view last;
    for (const Site& site : catalog->sites) {
      if (std::exchange(last, site.location.file) == site.location.file) continue;
      by_file.try_emplace({survey.image, site.location.file});
    }
  }
  for (const CommandFacts& facts : survey.commands) {
    // The others were added under their path in the catalog, or their real one.
    if (facts.shebang && !facts.shebang->runs_python()) {
      by_file.try_emplace({survey.image, facts.command.path});
    }
  }
}

// Gives the findings about the comments themselves.
Findings read_sources(Findings& findings, const Facts& facts, std::span<const Subject> subjects,
                      const Workers& workers) {
  std::map<Location, FileUses> by_file;
  const auto add = [&](Place& place) -> FileUses& {
    FileUses& uses = by_file[{place.location.image, place.location.file}];
    uses.places.push_back(&place);
    return uses;
  };
  for (Finding& finding : findings) {
    add(finding.place).findings.push_back(&finding);
    if (finding.first) add(*finding.first);
  }
  if (facts.purpose == Purpose::kAudit) {
    for (const Survey& survey : facts.surveys) add_files_that_assert(survey, by_file);
  }
  const auto files = llvm::to_vector(llvm::make_pointer_range(by_file));
  workers.for_each("Reading excerpts", files.size(), [&](size_t item, unsigned) {
    auto& [file, uses] = *files[item];
    const auto survey = std::ranges::find(facts.surveys, file.image, &Survey::image);
    const size_t tree = survey == facts.surveys.end() ? 0 : survey - facts.surveys.begin();
    FileReader(subjects[tree], facts.surveys[tree], file.file).fill_in(uses);
  });
  Findings faults;
  for (auto& [file, uses] : by_file) {
    std::ranges::move(uses.faulty_comments, std::back_inserter(faults));
  }
  return faults;
}

}  // namespace

Findings apply_rules(const Rules& rules, const Facts& facts, std::span<const Subject> subjects,
                     const Workers& workers) {
  Findings findings;
  for (const Rule* rule : rules) {
    std::ranges::move(apply_rule(*rule, facts), std::back_inserter(findings));
  }
  Findings faults = read_sources(findings, facts, subjects, workers);
  std::erase_if(findings, [](const Finding& finding) { return finding.rule == nullptr; });
  if (llvm::is_contained(rules, &kUnknownRule)) {
    std::ranges::move(faults, std::back_inserter(findings));
  }
  sort_and_drop_repeats(findings);
  return findings;
}

}  // namespace assertcat::audit
