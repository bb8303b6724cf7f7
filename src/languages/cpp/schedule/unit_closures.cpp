#include "languages/cpp/schedule/unit_closures.h"

namespace assertcat::cpp {

UnitClosures::UnitClosures(const Project& project, const Influences& influences)
    : project_(project), is_lasting_(project.id_limit()), closure_(project), scratch_(project) {
  for (const File* file : project.members()) {
    const Member& member = project.member(*file);
    const std::vector<const File*>& others = influences.on[*file].files;
    // Whether a file outside the catalog is reported depends on the unit.
    if (member.gates_includes || member.nests || !others.empty() ||
        (member.examined && !file->in_catalog)) {
      is_lasting_[file->id] = true;
    }
    for (const File* other : others) is_lasting_[other->id] = true;
  }
}

std::span<const File* const> UnitClosures::of(const File& unit, size_t flag_context) {
  closure_.clear();
  closure_.add(unit);
  files_ = {&unit};
  llvm::SmallVector<const File*> known;
  for (const File* header : project_.node(unit).includes) {
    if (project_.node(*header).system) continue;
    if (walked_.insert({header, flag_context}).second) {
      llvm::append_range(files_, closure_.extend(*header));
    } else {
      known.push_back(header);
    }
  }
  // Last, since extend() would stop at these.
  for (const File* header : known) {
    for (const File* file : lasting_below(*header)) {
      if (closure_.add(*file)) files_.push_back(file);
    }
  }
  return files_;
}

const std::vector<const File*>& UnitClosures::lasting_below(const File& header) {
  const auto [entry, is_new] = lasting_.try_emplace(&header);
  if (!is_new) return entry->second;
  for (const File* file : scratch_.of(header)) {
    if (is_lasting_[file->id] || project_.node(*file).irregular) entry->second.push_back(file);
  }
  return entry->second;
}

}  // namespace assertcat::cpp
