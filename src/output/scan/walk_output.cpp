#include "output/scan/walk_output.h"

#include <array>

#include <fmt/core.h>
#include <llvm/ADT/DenseMap.h>

#include "languages/registry.h"
#include "support/json_writer.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat {
namespace {

std::string explanation(const WalkEntry& entry) {
  switch (*entry.ignored) {
    case Ignored::kSecondSymlink:
      return entry.crossed_link ? " (a link below a link)" : " (a link to a link)";
    case Ignored::kDuplicate:
      return " of " + printable(entry.detail);
    case Ignored::kUnreadable:
      return " (" + entry.detail + ")";
    default:
      return "";
  }
}

bool may_lose_assertions(Ignored reason) {
  return reason == Ignored::kSecondSymlink || reason == Ignored::kDangling ||
         reason == Ignored::kLoop || reason == Ignored::kUnreadable;
}

// What follows a name, painted once for all entries.
struct Labels {
  explicit Labels(const Terminal& out) {
    for (const Language* language : all_languages()) {
      languages[language] = "  " + out.paint(Paint::kGreen, language->name);
    }
    for (size_t index = 0; index < reasons.size(); ++index) {
      const auto reason = static_cast<Ignored>(index);
      reasons[index] = "  " + out.paint(may_lose_assertions(reason) ? Paint::kYellow : Paint::kDim,
                                        fmt::format("ignored: {}", name_of(reason)));
    }
  }

  llvm::SmallDenseMap<const Language*, std::string, 16> languages;
  std::array<std::string, static_cast<size_t>(Ignored::kOtherType) + 1> reasons;
};

void print_entry(const Terminal& out, const Labels& labels, const WalkEntry& entry) {
  out.stream << printable(file_name_of(entry.path));
  if (entry.type == FileType::kDirectory && entry.link.empty()) out.stream << '/';
  if (!entry.link.empty()) out.stream << " -> " << out.paint(Paint::kCyan, printable(entry.link));
  if (entry.ignored) {
    out.stream << labels.reasons[static_cast<size_t>(*entry.ignored)] << explanation(entry);
  } else if (entry.selected()) {
    out.stream << labels.languages.at(entry.language);
  }
  out.stream << '\n';
}

std::vector<bool> find_last_children(const std::vector<WalkEntry>& entries) {
  std::vector<bool> is_last(entries.size());
  std::vector<bool> sibling_follows;
  for (size_t index = entries.size(); index-- > 0;) {
    sibling_follows.resize(entries[index].depth + 1);
    is_last[index] = !sibling_follows.back();
    sibling_follows.back() = true;
  }
  return is_last;
}

void write_entry(JsonWriter& json, const WalkEntry& entry, const std::string& image) {
  if (!image.empty()) write_text(json, "image", image);
  write_text(json, "path", entry.path);
  write_text(json, "target", entry.target);
  if (!entry.link.empty()) write_text(json, "link", entry.link);
}

}  // namespace

void print_walk_tree(const Terminal& out, const NamedWalk& walked) {
  const auto& [image, given, walk] = walked;
  out.stream << out.paint(Paint::kBold, to_string(Location{image, given}));
  if (given.starts_with('/') && given != walk.catalog) {
    out.stream << " -> " << out.paint(Paint::kCyan, printable(walk.catalog));
  }
  out.stream << '\n';

  const std::vector<bool> is_last = find_last_children(walk.entries);
  const Labels labels(out);
  std::string margin;
  std::vector<size_t> margin_lengths = {0};
  size_t selected = 0;
  size_t ignored = 0;
  for (size_t index = 0; index < walk.entries.size(); ++index) {
    const WalkEntry& entry = walk.entries[index];
    margin_lengths.resize(entry.depth + 1);
    margin.resize(margin_lengths.back());
    out.stream << margin << (is_last[index] ? "└── " : "├── ");
    print_entry(out, labels, entry);
    margin += is_last[index] ? "    " : "│   ";
    margin_lengths.push_back(margin.size());
    selected += entry.selected() ? 1 : 0;
    ignored += entry.ignored ? 1 : 0;
  }
  out.stream << fmt::format("\n{} selected, {} ignored\n", counted(selected, "file"),
                            counted(ignored, "entry", "entries"));
}

void print_walk_json(llvm::raw_ostream& out, std::span<const NamedWalk> walks) {
  JsonWriter json(out);
  const auto write_array = [&](llvm::StringRef key, const auto& write_one) {
    json.attributeArray(key, [&] {
      for (const NamedWalk& walked : walks) {
        for (const WalkEntry& entry : walked.walk.entries) write_one(entry, walked.image);
      }
    });
  };
  json.object([&] {
    write_array("entries", [&](const WalkEntry& entry, const std::string& image) {
      if (!entry.ignored && !entry.selected()) return;
      json.object([&] {
        write_entry(json, entry, image);
        json.attribute("selected", entry.selected());
        if (entry.language) write_text(json, "language", entry.language->name);
        if (entry.ignored) write_text(json, "reason", name_of(*entry.ignored));
        if (!entry.detail.empty()) write_text(json, "detail", entry.detail);
      });
    });
    write_array("linked_folders", [&](const WalkEntry& entry, const std::string& image) {
      if (entry.ignored || entry.selected() || entry.link.empty()) return;
      json.object([&] { write_entry(json, entry, image); });
    });
  });
  out << '\n';
}

}  // namespace assertcat
