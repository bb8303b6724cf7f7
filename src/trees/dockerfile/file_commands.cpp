#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"
#include "trees/dockerfile/mode.h"
#include "trees/dockerfile/process.h"

namespace assertcat::dockerfile {
namespace {

using Depth = FileTree::Depth;

// A command's options, each by its letter, and its operands.
struct Options {
  std::map<char, std::string> given;
  std::vector<std::string> operands;
  bool is_understood = true;

  [[nodiscard]] bool has(std::string_view letters) const {
    return std::ranges::any_of(letters, [&](char letter) { return given.contains(letter); });
  }
};

char letter_of(llvm::StringRef long_name) {
  static const std::map<llvm::StringRef, char> kLetters = {{"archive", 'a'},
                                                           {"directory", 'd'},
                                                           {"force", 'f'},
                                                           {"group", 'g'},
                                                           {"mode", 'm'},
                                                           {"owner", 'o'},
                                                           {"recursive", 'R'},
                                                           {"relative", 'r'},
                                                           {"symbolic", 's'},
                                                           {"verbose", 'v'},
                                                           {"target-directory", 't'},
                                                           {"no-target-directory", 'T'}};
  const auto found = kLetters.find(long_name);
  return found == kLetters.end() ? '?' : found->second;
}

// `flags` are the letters that stand alone, and `valued` those that take a value.
Options parse_options(Words words, llvm::StringRef flags, llvm::StringRef valued) {
  Options options;
  bool are_over = false;
  for (size_t index = 1; index < words.size(); ++index) {
    llvm::StringRef word = words[index];
    if (are_over || word.size() < 2 || !word.consume_front("-")) {
      options.operands.push_back(words[index]);
      continue;
    }
    are_over = word == "-";
    std::string letters = are_over ? "" : word.str();
    if (!are_over && word.consume_front("-")) {
      const bool makes_parents = word == "parents" && file_name_of(words[0]) == "mkdir";
      letters =
          (makes_parents ? 'p' : letter_of(word.split('=').first)) + word.split('=').second.str();
    }
    for (size_t at = 0; at < letters.size(); ++at) {
      std::string& value = options.given[letters[at]];
      if (valued.contains(letters[at])) {
        value = letters.substr(at + 1);
        if (value.empty() && index + 1 < words.size()) value = words[++index];
        break;
      }
      options.is_understood = options.is_understood && flags.contains(letters[at]);
    }
  }
  return options;
}

class FileCommand {
 public:
  FileCommand(const Process& process, llvm::StringRef flags, llvm::StringRef valued = "")
      : process_(process),
        files_(process.stage.files),
        step_(process.stage.step),
        options_(parse_options(process.arguments, flags, valued)),
        is_exact_(process.is_certain && options_.is_understood) {}

  void make_folders() {
    for (const std::string& operand : options_.operands) {
      const std::string path = process_.path_of(operand);
      if (!is_known(path)) {
        disturb_word(files_, path, {step_}, {});
        continue;
      }
      const Lookup found = files_.look_up(path);
      if (found.is_folder()) continue;
      Entry& folder = files_.make_folder(found.path);
      // Without -p it would have failed on a folder that was there.
      if (is_exact_ && !options_.has("pd")) folder.opening = {};
      if (!is_exact_) folder.changes = Changes::all(step_);
      set_attributes(folder);
    }
  }

  void touch() {
    for (const std::string& operand : options_.operands) {
      const std::string path = process_.path_of(operand);
      const Lookup found = files_.look_up(path);
      if (!is_known(path) || found.entry) continue;
      Entry file = files_.new_entry(FileType::kRegular, Entry::Content::kText);
      if (!is_exact_) file.changes = Changes::all(step_);
      file.changes.add({.edit = found.uncertainty.step, .mode = found.uncertainty.step});
      files_.put(found.path, std::move(file));
    }
  }

  void remove() {
    for (const std::string& operand : options_.operands) {
      const std::string path = process_.path_of(operand);
      const Lookup found = files_.look_up(path, FollowLast::kNo);
      if (is_exact_ && is_known(path) && !(operand.ends_with('/') && !found.is_folder())) {
        if (!found.is_folder() || found.entry->children.empty() || options_.has("rR")) {
          files_.remove(found.path);
        }
      } else {
        disturb_word(files_, path, {}, {.removal = step_});
      }
    }
  }

  enum class Attribute { kMode, kOwner, kGroup };

  void change(Attribute attribute) {
    const Words operands = options_.operands;
    const bool is_exact = is_exact_ && !operands.empty() && is_known(operands.front());
    for (const std::string& operand :
         operands.subspan(options_.is_understood && !operands.empty())) {
      const std::string path = process_.path_of(operand);
      if (!is_exact || !is_known(path)) {
        disturb_word(files_, path, {}, {.mode = step_});
        continue;
      }
      const Depth depth = options_.has("R") ? Depth::kAllBelow : Depth::kEntry;
      files_.update(look_up_operand(path, FollowLast::kYes).path, depth, [&](Entry& entry) {
        if (attribute != Attribute::kMode) {
          set_owner(entry, (attribute == Attribute::kGroup ? ":" : "") + operands.front(), false);
        } else if (entry.type != FileType::kSymlink) {
          set_mode(files_, entry, operands.front(), step_);
        }
      });
    }
  }

  enum class Transfer { kCopy, kInstall, kMove, kLink };

  void transfer(Transfer kind) {
    if (kind == Transfer::kInstall && options_.has("d")) {
      make_folders();
      return;
    }
    std::vector<std::string> sources = options_.operands;
    if (sources.empty()) return;
    std::string word = ".";
    if (options_.has("t")) {
      word = options_.given['t'];
    } else if (sources.size() > 1) {
      word = sources.back();
      sources.pop_back();
    }
    const std::string destination = process_.path_of(word);
    const Lookup there = files_.look_up(
        destination, kind == Transfer::kLink && options_.has("n") && !word.ends_with('/')
                         ? FollowLast::kNo
                         : FollowLast::kYes);
    const bool is_into_folder =
        !options_.has("T") && (there.is_folder() || is_package_folder(there) ||
                               sources.size() > 1 || options_.has("t") || names_a_folder(word));
    for (const std::string& source : sources) {
      const llvm::StringRef name = file_name_of(llvm::StringRef(source).rtrim('/'));
      const std::string target =
          is_into_folder ? absolute_word(destination, "./" + name.str()) : destination;
      if (!is_exact_ || !is_known(target)) {
        transfer_unknown(kind, source, options_.is_understood ? target : destination);
      } else if (kind == Transfer::kLink && options_.has("s")) {
        link(source, target);
      } else {
        copy(kind, source, target);
        // Had an earlier step made a folder there, the copy would lie inside it.
        if (!is_into_folder && !there.is_folder() && there.uncertainty.reaches_anything()) {
          files_.disturb(there.path, there.uncertainty, {.removal = there.uncertainty.step});
        }
      }
    }
  }

 private:
  // In `mv a b/`, b need not be there if a is a folder.
  [[nodiscard]] bool names_a_folder(const std::string& word) const {
    const Lookup first = files_.look_up(process_.path_of(options_.operands.front()));
    const Lookup there = files_.look_up(process_.path_of(word));
    return word.ends_with('/') && (!first.is_folder() || there.entry != nullptr);
  }

  Lookup look_up_operand(const std::string& path, FollowLast follow) {
    Lookup found = files_.look_up(path, follow);
    if (!found.entry) ++process_.stage.history.missing_operands;
    return found;
  }

  void set_attributes(Entry& entry) {
    if (options_.has("m")) set_mode(files_, entry, options_.given['m'], step_);
    set_owner(entry, options_.given['o'] + ':' + options_.given['g'], false);
  }

  void transfer_unknown(Transfer kind, const std::string& source, const std::string& target) {
    const std::string path = process_.path_of(source);
    // What a compiler or a package has left there is no more than that.
    const Lookup from = files_.look_up(is_known(path) ? path : known_folder_of(path));
    const Opening origin = from.entry ? from.entry->opening : from.uncertainty;
    const bool is_own = kind != Transfer::kLink && is_exact_ && !is_known(path) &&
                        !contains(path, std::string{kAnyText}) && !origin.reaches_anything();
    disturb_word(files_, target, {step_, is_own ? Reach::kOwnFiles : Reach::kAnything},
                 is_own || !is_known(target) ? Changes{} : Changes{.edit = step_, .mode = step_});
    if (is_known(target) && kind == Transfer::kLink) {
      const Lookup old = files_.look_up(target, FollowLast::kNo);
      if (!old.is_folder()) files_.disturb(old.path, {}, Changes::all(step_));
    }
    if (kind == Transfer::kMove && !is_own) disturb_word(files_, path, {}, {.removal = step_});
  }

  void link(const std::string& source, const std::string& target) {
    const Lookup old = files_.look_up(target, FollowLast::kNo);
    if (old.is_folder() || (old.entry && old.uncertainty.step == nullptr && !options_.has("f")))
      return;
    if (!is_known(source)) {
      files_.put(old.path, files_.new_opaque({step_, Reach::kAnything}));
      return;
    }
    std::string text = source;
    if (options_.has("r")) {
      const std::string real = files_.look_up(process_.path_of(source)).path;
      text.clear();
      std::string_view above = parent_of(old.path);
      for (; !is_within(real, above); above = parent_of(above)) text += "../";
      text = llvm::StringRef(text + llvm::StringRef(real).substr(above.size()).ltrim('/').str())
                 .rtrim('/')
                 .str();
      if (text.empty()) text = ".";
    }
    Entry entry = files_.new_entry(FileType::kSymlink, Entry::Content::kText, text);
    // Had an earlier step made a folder there, the link would lie inside it.
    if (old.uncertainty.reaches_anything()) entry.changes.removal = old.uncertainty.step;
    // A wildcard may have given the name, and then only if that file is there.
    const Lookup named = files_.look_up(process_.path_of(source), FollowLast::kNo);
    if (named.entry && file_name_of(source) == file_name_of(target))
      entry.changes.add({.removal = named.entry->changes.removal});
    files_.put(old.path, std::move(entry));
  }

  void copy(Transfer kind, const std::string& source, const std::string& target) {
    const bool is_copy = kind == Transfer::kCopy;
    const bool keeps_links = is_copy ? options_.has("rRadP") : kind != Transfer::kInstall;
    const bool names_inside = source.ends_with('/') || source.ends_with("/.");
    const std::string path = process_.path_of(source);
    const Lookup from =
        look_up_operand(path, keeps_links && !names_inside ? FollowLast::kNo : FollowLast::kYes);
    const Lookup old = files_.look_up(target, is_copy ? FollowLast::kYes : FollowLast::kNo);
    if (!from.entry || !is_known(path)) {
      Opening origin =
          from.uncertainty.step != nullptr ? from.uncertainty : Opening{step_, Reach::kAnything};
      if (contains(path, std::string{kAnyText})) origin = {step_, Reach::kAnything};
      Entry entry = files_.new_opaque(origin);
      entry.data = from.path;
      files_.merge(old.path, entry, [](Entry&, std::string_view) {});
      return;
    }
    const bool takes_folders = kind == Transfer::kMove || (is_copy && options_.has("rRa"));
    if (from.is_folder() && (!takes_folders || is_within(old.path, from.path))) return;
    if (from.path == old.path ||
        (old.is_folder() && !from.is_folder() && !from.entry->is_opaque())) {
      return;
    }
    const FileTree before = files_;
    const Entry mine = files_.new_entry(FileType::kRegular, Entry::Content::kText);
    if (kind == Transfer::kMove) files_.remove(from.path);
    if (kind == Transfer::kLink) files_.disturb(from.path, {}, {.edit = step_, .mode = step_});
    files_.merge(old.path, *from.entry, [&](Entry& entry, std::string_view below) {
      if (kind == Transfer::kLink) entry.changes.add({.edit = step_, .mode = step_});
      if (kind == Transfer::kInstall) {
        set_mode(files_, entry, "755", step_);
        entry.owner = mine.owner;
        entry.group = mine.group;
        set_attributes(entry);
      }
      if (!is_copy || options_.has("ap") || entry.type == FileType::kSymlink) return;
      // A file that is overwritten keeps its mode and its owner.
      const Lookup kept = before.look_up(join_path(old.path, below));
      const Entry& model = kept.entry ? *kept.entry : mine;
      entry.permissions =
          kept.entry ? files_.permissions_of(model) : files_.permissions_of(entry) & 0755;
      entry.owner = model.owner;
      entry.group = model.group;
      entry.changes.add({.mode = model.changes.mode});
    });
  }

  const Process& process_;
  FileTree& files_;
  const Step* step_;
  Options options_;
  bool is_exact_;
};

}  // namespace

bool run_file_command(const Process& process) {
  using enum FileCommand::Transfer;
  using enum FileCommand::Attribute;
  const std::string_view name = file_name_of(process.arguments.front());
  if (name == "mkdir") {
    FileCommand(process, "pv", "m").make_folders();
  } else if (name == "touch") {
    FileCommand(process, "am", "dtr").touch();
  } else if (name == "rm" || name == "rmdir" || name == "unlink") {
    FileCommand(process, "dfrRv").remove();
  } else if (name == "chmod" || name == "chown" || name == "chgrp") {
    FileCommand(process, "Rcfv")
        .change(name == "chmod"   ? kMode
                : name == "chown" ? kOwner
                                  : kGroup);
  } else if (name == "cp") {
    FileCommand(process, "adfpPrRTv", "t").transfer(kCopy);
  } else if (name == "mv") {
    FileCommand(process, "fTv", "t").transfer(kMove);
  } else if (name == "ln") {
    FileCommand(process, "fnrsTv", "t").transfer(kLink);
  } else if (name == "install") {
    FileCommand(process, "cdDpTv", "gmot").transfer(kInstall);
  } else {
    return false;
  }
  return true;
}

}  // namespace assertcat::dockerfile
