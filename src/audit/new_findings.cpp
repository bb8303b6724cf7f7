#include "audit/new_findings.h"

#include <algorithm>
#include <list>
#include <map>
#include <tuple>

#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "audit/rules/rules.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

using llvm::StringRef;

// For each present item in each pass, so that the time stays linear.
constexpr size_t kMaxCandidates = 100;
constexpr size_t kMaxComparedBytes = 120;
constexpr size_t kMostNamed = 3;

// A finding, or one of its subjects.
struct Item {
  const Finding* finding;
  std::string subject;
  std::string code;  // at its place, without blanks
  bool is_matched = false;

  [[nodiscard]] std::string_view file() const { return finding->place.real_path; }
  [[nodiscard]] bool names_subject() const { return !finding->subjects.empty(); }
  [[nodiscard]] bool is_at_a_call() const {
    return finding->place.location.column > 0 && !code.empty() && !names_subject();
  }
};

// These say nothing of which assertion they mean, so only the code tells.
bool is_anonymous(const Finding& finding) {
  return llvm::is_contained({&kDynamicMessage, &kBadCall, &kEmptyMessage}, finding.rule) &&
         finding.place.excerpt;
}

// Without the counts and line numbers that stand outside quotes.
std::string without_numbers(std::string_view message) {
  std::string text;
  bool is_quoted = false;
  for (size_t at = 0; at < message.size(); ++at) {
    const char c = message[at];
    if (c == '"' && (at == 0 || message[at - 1] != '\\')) is_quoted = !is_quoted;
    const bool starts_word = text.empty() || StringRef(" :([").contains(text.back());
    if (is_quoted || !starts_word || !llvm::isDigit(c)) text += c;
  }
  return text;
}

std::string code_at(const Place& place) {
  if (!place.excerpt) return "";
  const Excerpt& excerpt = *place.excerpt;
  std::string code = excerpt.marked + llvm::join(excerpt.next_lines, "");
  std::erase_if(code, llvm::isSpace);
  return code;
}

std::vector<Item> items_of(const Findings& findings) {
  std::vector<Item> items;
  for (const Finding& finding : findings) {
    const std::string code = code_at(finding.place);
    for (const std::string& subject : finding.subjects) items.push_back({&finding, subject, code});
    if (!finding.subjects.empty()) continue;
    items.push_back(
        {&finding, is_anonymous(finding) ? "" : without_numbers(finding.message), code});
  }
  return items;
}

// Whether one may be an edit of the other. An excerpt may end before its call does.
bool has_like_code(const Item& before, const Item& now) {
  if (!is_anonymous(*now.finding)) return true;
  const auto arguments = [](StringRef code) { return code.substr(code.find('(') + 1); };
  const StringRef a = arguments(before.code);
  const StringRef b = arguments(now.code);
  const size_t length = std::min({a.size(), b.size(), kMaxComparedBytes});
  return a.take_front(length).edit_distance(b.take_front(length)) * 5 <= length * 2;
}

// The files of one state.
class Contents {
 public:
  explicit Contents(const Audited& state) : state_(state) {}

  struct File {
    bool exists = false;
    llvm::DenseSet<uint64_t> lines;  // for a folder, the names in it
  };

  const File& of(std::string_view shown_path) {
    const auto [known, is_new] = files_.try_emplace(shown_path);
    File& file = known->second;
    if (!is_new) return file;
    const auto real =
        resolve(state_.files, join_path(state_.working_directory, shown_path), FollowLast::kNo);
    if (!real) return file;
    file.exists = true;
    // The two highest values are the set's own.
    const auto add = [&](StringRef line) { file.lines.insert(llvm::xxh3_64bits(line) >> 1); };
    if (const auto text = state_.files.read(real->path, kMaxTextBytes)) {
      for (const StringRef line : llvm::split(*text, '\n')) {
        if (!line.trim().empty()) add(line.trim());
      }
    } else if (const auto entries = state_.files.list(real->path)) {
      for (const DirectoryEntry& entry : *entries) add(entry.name);
    }
    return file;
  }

 private:
  const Audited& state_;
  std::map<std::string_view, File> files_;
};

class Matcher {
 public:
  Matcher(const Audited& before, const Audited& now)
      : before_(items_of(before.findings)),
        now_(items_of(now.findings)),
        files_before_(before),
        files_now_(now) {}

  // From the surest likeness to the least, so that of two like findings the right one is left.
  std::vector<Item> run() && {
    const auto is_renamed = std::bind_front(&Matcher::is_renamed, this);
    const auto always = [](const Item&, const Item&) { return true; };
    match([](const Item& item) { return Key{item.subject, item.file(), item.code}; }, always);
    match([](const Item& item) { return Key{item.subject, {}, item.code}; },
          [](const Item&, const Item& now) { return now.is_at_a_call(); });
    match([](const Item& item) { return Key{item.subject, item.file(), {}}; }, has_like_code);
    match([](const Item& item) { return Key{item.subject, file_name_of(item.file()), {}}; },
          is_renamed);
    match([](const Item& item) { return Key{item.subject, {}, {}}; },
          [&](const Item& before, const Item& now) {
            return now.names_subject() || is_renamed(before, now);
          });
    return std::move(now_);
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  void match(llvm::function_ref<Key(const Item&)> key_of,
             llvm::function_ref<bool(const Item&, const Item&)> fits) {
    std::map<std::pair<const Rule*, Key>, std::list<Item*>> unmatched;
    for (Item& item : before_) {
      if (!item.is_matched) unmatched[{item.finding->rule, key_of(item)}].push_back(&item);
    }
    for (Item& item : now_) {
      if (item.is_matched) continue;
      std::list<Item*>& candidates = unmatched[{item.finding->rule, key_of(item)}];
      auto each = candidates.begin();
      for (size_t tried = 0; each != candidates.end() && tried < kMaxCandidates; ++each, ++tried) {
        // One that has become graver is new.
        if ((*each)->finding->severity > item.finding->severity || !fits(**each, item)) continue;
        item.is_matched = (*each)->is_matched = true;
        candidates.erase(each);
        break;
      }
    }
  }

  // As Git judges it: one is gone, the other has come, and they share half their lines.
  bool is_renamed(const Item& before, const Item& now) {
    if (files_now_.of(before.file()).exists || files_before_.of(now.file()).exists) return false;
    const auto& gone = files_before_.of(before.file()).lines;
    const auto& come = files_now_.of(now.file()).lines;
    const size_t shared = llvm::count_if(gone, [&](uint64_t line) { return come.contains(line); });
    return shared * 2 >= std::max(gone.size(), come.size()) && has_like_code(before, now);
  }

  std::vector<Item> before_, now_;
  Contents files_before_, files_now_;
};

}  // namespace

SortedByAge sort_by_age(const Audited& before, const Audited& now) {
  const std::vector<Item> items = Matcher(before, now).run();
  std::map<const Finding*, std::vector<StringRef>> new_subjects;
  for (const Item& item : items) {
    if (!item.is_matched) new_subjects[item.finding].emplace_back(item.subject);
  }
  SortedByAge sorted;
  for (const Finding& finding : now.findings) {
    const llvm::ArrayRef<StringRef> subjects = new_subjects[&finding];
    Finding& copy = (subjects.empty() ? sorted.older : sorted.added).emplace_back(finding);
    if (subjects.empty() || subjects.size() >= finding.subjects.size()) continue;
    copy.message += fmt::format(" (new: {}{})", llvm::join(subjects.take_front(kMostNamed), ", "),
                                subjects.size() > kMostNamed ? ", ..." : "");
  }
  return sorted;
}

}  // namespace assertcat::audit
