#include "languages/cpp/schedule/contexts.h"

#include <algorithm>

namespace assertcat::cpp {
namespace {

constexpr size_t kEmptyPreamble = 1;

}  // namespace

size_t FlagContexts::of(const Configuration& configuration, const Relevance& relevance) {
  const auto& [flags, path, dialect] = configuration;
  Key key{dialect.get(), path.from_build, flags.incomplete, flags.forced_includes};
  for (const MacroFlag& flag : flags.macros) {
    const std::optional<MacroId> id = project_.macros().id_of(flag.name());
    if (!id || project_.macros().is_guard(*id) || std::ranges::binary_search(relevance.macros, *id))
      key.macros.push_back(flag);
  }
  for (size_t index = 0; index < path.first_default; ++index) {
    const Folder* folder = path.folders[index];
    if (relevance.all_folders || std::ranges::binary_search(relevance.folders, folder))
      key.folders.emplace_back(folder, index < path.first_angled);
  }
  return numbers_.try_emplace(std::move(key), numbers_.size()).first->second;
}

Preambles::Preambles(const Project& project) : project_(project), closure_(project) {
  labels_.grow(project.id_limit());
}

size_t Preambles::of(const File& file, const Unit& unit) {
  // A fragment's scopes are read only together with all the files around it.
  if (&file == unit.file || project_.member(file).nests) return of_whole(unit);
  if (std::exchange(labelled_, &unit) != &unit) label_closure(unit);
  return is_regular_ && closure_.holds(file) ? labels_[file] : of_whole(unit);
}

size_t Preambles::of_whole(const Unit& unit) {
  size_t& number = wholes_[&unit];
  if (number == 0) number = ++count_;
  return number;
}

void Preambles::label_closure(const Unit& unit) {
  const Outline& outline = project_.files().outline(*unit.file);
  std::vector<size_t> preambles(outline.includes.size(), of_whole(unit));
  size_t preamble = kEmptyPreamble;
  for (const Outline::Line& line : outline.lines) {
    if (line.kind != Outline::Line::Kind::kInclude) break;
    const Outline::Include& include = outline.includes[line.index];
    if (!include.leading || include.header.empty() || include.is_next) break;
    const FoundHeader found =
        project_.search().find(HeaderName(include.header), *unit.file, unit.configuration->path);
    size_t& next = longer_[{preamble, include.header, found.file, found.next_folder}];
    if (next == 0) next = ++count_;
    preamble = preambles[line.index] = next;
  }

  is_regular_ = !project_.node(*unit.file).irregular;
  closure_.clear();
  const auto label = [&](std::span<const File* const> roots, size_t number) {
    for (const File* root : roots) {
      if (root->id >= project_.id_limit() || project_.node(*root).system) continue;
      for (const File* file : closure_.extend(*root)) {
        labels_.edit(*file) = number;
        is_regular_ &= file != unit.file && !project_.node(*file).irregular;
      }
    }
  };
  const std::vector<Targets>& targets = project_.member(*unit.file).targets;
  for (size_t index = targets.size(); index-- > 0;) label(targets[index], preambles[index]);
  // What is left comes by -include.
  label(project_.node(*unit.file).includes, kEmptyPreamble);
}

}  // namespace assertcat::cpp
