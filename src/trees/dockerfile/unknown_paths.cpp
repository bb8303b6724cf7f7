#include "trees/dockerfile/unknown_paths.h"

#include "trees/dockerfile/words.h"

namespace assertcat::dockerfile {

std::string absolute_word(std::string_view folder, std::string_view word) {
  const std::string path = find_unknown(word) == 0 ? std::string(word) : join_path(folder, word);
  return is_known(path) ? absolute_path("/", path) : path;
}

std::string known_folder_of(std::string_view word) {
  if (word.starts_with(kBaseText)) return "";
  return absolute_path("/", parent_of(word.substr(0, find_unknown(word))));
}

void disturb_word(FileTree& files, std::string_view word, Opening opening, Changes changes) {
  const std::string path = is_known(word) ? std::string(word) : known_folder_of(word);
  if (path.empty()) return;
  if (word.find(kUnlistedName) != std::string_view::npos) changes = {};
  const Lookup found = files.look_up(path);
  if (found.entry) {
    files.disturb(found.path, opening, changes);
  } else if (opening.step != nullptr) {
    opening.widen(found.uncertainty.reaches_anything() ? found.uncertainty : Opening{});
    Entry entry = files.new_opaque(opening);
    entry.changes.removal = opening.step;
    files.put(found.path, std::move(entry));
  }
  if (changes.removal == nullptr) return;
  const Lookup link = files.look_up(path, FollowLast::kNo);
  if (link.path != found.path) files.disturb(link.path, {}, changes);
}

}  // namespace assertcat::dockerfile
