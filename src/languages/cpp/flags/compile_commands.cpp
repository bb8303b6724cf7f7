#include "languages/cpp/flags/compile_commands.h"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <nlohmann/json.hpp>

#include "languages/cpp/bounds.h"
#include "languages/cpp/flags/command_line.h"
#include "source/source_text.h"
#include "support/error.h"
#include "support/json_error.h"
#include "support/text.h"
#include "trees/disk/disk.h"
#include "trees/path.h"

namespace assertcat::cpp {
namespace {

struct Entry {
  std::string directory;
  std::string file;  // absolute
  std::vector<std::string> words;
  bool on_windows = false;
};

bool has_drive(std::string_view path) {
  return llvm::sys::path::is_absolute(path, llvm::sys::path::Style::windows) && path[1] == ':';
}

// "C:\src" becomes "/C:/src".
std::string normalized(std::string_view folder, std::string_view path) {
  llvm::SmallString<128> result(join_path(has_drive(path) ? "/" : folder, path));
  if (has_drive(result.substr(1))) std::ranges::replace(result, '\\', '/');
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return std::string(result);
}

// Throws Error with the cause alone.
std::vector<Entry> parse_entries(std::string_view text, std::string_view database_folder) {
  if (looks_like_utf16(text)) {
    throw Error("it is saved as UTF-16: save it as UTF-8");
  }
  std::vector<Entry> entries;
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (!json.is_array()) throw Error("it is not a JSON array of commands");
    for (const nlohmann::json& item : json) {
      if (!item.contains("file") || (!item.contains("arguments") && !item.contains("command"))) {
        throw Error(fmt::format(R"(entry {} needs "file", and "command" or "arguments")",
                                entries.size() + 1));
      }
      Entry entry{.directory = normalized(database_folder, item.value("directory", "."))};
      entry.on_windows = has_drive(std::string_view(entry.directory).substr(1));
      entry.file = normalized(entry.directory, item["file"].get<std::string>());
      entry.words = item.contains("arguments")
                        ? item["arguments"].get<std::vector<std::string>>()
                        : split_words(item["command"].get<std::string>(),
                                      entry.on_windows ? Quoting::kWindows : Quoting::kShell);
      entries.push_back(std::move(entry));
    }
  } catch (const nlohmann::json::exception& error) {
    throw Error(printable(json_error_text(error)));
  }
  return entries;
}

// Where the tree was when the database was written, and where it is now.
struct Move {
  std::string from;
  std::string to;

  [[nodiscard]] std::string apply(const std::string& path) const {
    if (from.empty() || !is_within(path, from)) return path;
    return normalized("/", to + "/" + path.substr(from.size()));
  }

  auto operator<=>(const Move&) const = default;
};

// The move that explains the most entries, each by as long a tail of its path as possible.
Move find_move(std::span<const Entry> entries, Files& files) {
  std::map<Move, std::pair<size_t, size_t>> votes;
  for (const Entry& entry : entries) {
    if (llvm::is_contained(files.walked_named(file_name_of(entry.file)), entry.file)) return {};
  }
  for (const Entry& entry : entries) {
    for (std::string_view to : files.walked_named(file_name_of(entry.file))) {
      std::string_view from = entry.file;
      size_t shared = 0;
      for (; from.size() > 1 && to.size() > 1 && file_name_of(from) == file_name_of(to); ++shared) {
        from = parent_of(from);
        to = parent_of(to);
      }
      auto& [count, names] = votes[{std::string(from), std::string(to)}];
      ++count;
      names += shared;
    }
  }
  const auto best =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return best != votes.end() ? best->first : Move{};
}

ErrorOr<std::string> read_regular(const FileSystem& tree, std::string_view path) {
  const ErrorOr<Resolved> found = resolve(tree, path);
  if (!found) return found.getError();
  if (found->status.type != FileType::kRegular) return std::errc::not_supported;
  return tree.read(found->path, kMaxDatabaseBytes);
}

class Database {
 public:
  // `home` is the tree that holds the database at `path`.
  Database(const FileSystem& home, std::string path, Files& files, std::vector<std::string>& notes)
      : home_(home), path_(std::move(path)), files_(files), notes_(notes) {}

  std::vector<Command> commands(std::string_view text) {
    std::vector<Entry> entries = parse_entries(text, parent_of(path_));
    std::erase_if(entries, [](const Entry& entry) {
      return !is_unit_name(entry.file) && !forces_cpp(entry.words, entry.file);
    });
    move_ = find_move(entries, files_);
    if (!move_.from.empty()) {
      notes_.push_back(fmt::format("the compile commands were written for {}, which is read as {}",
                                   printable(move_.from), printable(move_.to)));
    }
    std::vector<Command> result;
    for (Entry& entry : entries) {
      if (const File* file = files_.file_at(move_.apply(entry.file), Files::Compiled::kAsUnit)) {
        result.push_back(command_for(entry, *file));
      }
    }
    if (!unread_.empty()) {
      notes_.push_back(fmt::format("cannot read the response file {}, so its flags are not used",
                                   printable(unread_)));
    }
    return result;
  }

 private:
  Command command_for(Entry& entry, const File& file) {
    const bool complete = expand_response_files(entry);
    const auto locate = [&](std::string_view path) {
      return move_.apply(normalized(entry.directory, path));
    };
    // To cl, a path such as /Data/a.cc would be an option.
    const auto input = std::ranges::find_if(entry.words, [&](const std::string& word) {
      return word.ends_with(file_name_of(entry.file)) &&
             normalized(entry.directory, word) == entry.file;
    });
    Command command{.file = &file};
    if (input != entry.words.end()) command.spelling = std::exchange(*input, "input");
    const bool is_c = is_c_name(entry.file) && !forces_cpp(entry.words, entry.file);
    command.flags = parse_flags(entry.words, is_c ? ReadAs::kC : ReadAs::kCpp, locate);
    if (entry.file.ends_with(".cu")) command.flags.macros.push_back({"__CUDACC__"});
    command.flags.incomplete = !complete;
    for (std::string& name : command.flags.forced_includes) {
      if (files_.file_at(locate(name)) != nullptr) name = locate(name);
    }
    return command;
  }

  bool expand_response_files(Entry& entry) {
    std::vector<std::string>& words = entry.words;
    bool complete = true;
    int expanded = 0;
    for (auto word = words.begin(); word != words.end();) {
      if (!word->starts_with('@')) {
        ++word;
        continue;
      }
      const std::string name = word->substr(1);
      const std::string path = normalized(entry.directory, name);
      word = words.erase(word);
      const ErrorOr<std::string> text = read_response_file(path, name);
      if (text && ++expanded <= kMaxResponseFiles) {
        const std::vector<std::string> more =
            split_words(*text, entry.on_windows ? Quoting::kWindows : Quoting::kResponseFile);
        word = words.insert(word, more.begin(), more.end());
      } else if (text || may_exist_despite(text.getError())) {
        complete = false;
        files_.note_unreadable(
            files_.reported_path(move_.apply(path)),
            text ? fmt::format("its command has more than the limit of {} response files",
                               kMaxResponseFiles)
                 : describe_read_error(text.getError(), kMaxDatabaseBytes));
      } else if (!name.ends_with(".modmap")) {  // CMake makes these late, with no flag of ours
        complete = false;
        if (unread_.empty()) unread_ = path;
      }
    }
    return complete;
  }

  // Where it was written, where the tree has moved, or beside the database. Gives the worst error.
  ErrorOr<std::string> read_response_file(const std::string& path, std::string_view name) const {
    std::error_code error = std::make_error_code(std::errc::no_such_file_or_directory);
    for (const auto& [tree, place] :
         {std::pair(&home_, &home_ == &files_.tree() ? move_.apply(path) : path),
          {&files_.tree(), move_.apply(path)},
          {&home_, normalized(parent_of(path_), name)}}) {
      ErrorOr<std::string> text = read_regular(*tree, place);
      if (text) return text;
      if (may_exist_despite(text.getError())) error = text.getError();
    }
    return error;
  }

  const FileSystem& home_;
  std::string path_;
  Files& files_;
  std::vector<std::string>& notes_;
  Move move_;
  std::string unread_;
};

std::vector<Command> read_given(const std::string& given, Files& files,
                                std::vector<std::string>& notes) {
  const std::string path =
      llvm::sys::fs::is_directory(given) ? join_path(given, "compile_commands.json") : given;
  const std::string text = read_host_file(path);
  llvm::SmallString<128> absolute(path);
  try {
    if (const std::error_code error = llvm::sys::fs::make_absolute(absolute)) {
      throw Error(error.message());
    }
    const Disk host;
    return Database(host, std::string(absolute), files, notes).commands(text);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot use the compile commands in {}: {}", path, error.what()));
  }
}

// A file takes its commands from the shallowest database that names it.
std::vector<Command> read_found(std::vector<std::string> paths, Files& files,
                                std::vector<std::string>& notes) {
  std::ranges::sort(paths, {}, [](const std::string& path) {
    return std::pair(std::ranges::count(path, '/'), std::string_view(path));
  });
  std::vector<Command> result;
  llvm::DenseSet<const File*> covered;
  for (const std::string& path : paths) {
    const File* database = files.file_at(path);
    const std::string reported = database != nullptr ? database->path : path;
    const std::string name = printable(reported);
    const ErrorOr<std::string> text = read_regular(files.tree(), path);
    if (!text) {
      files.note_unreadable(reported, describe_read_error(text.getError(), kMaxDatabaseBytes));
      continue;
    }
    try {
      std::vector<std::string> remarks;
      std::vector<Command> commands = Database(files.tree(), path, files, remarks).commands(*text);
      std::erase_if(commands,
                    [&](const Command& command) { return covered.contains(command.file); });
      if (commands.empty()) continue;
      const auto is_c = [](const Command& command) { return command.language() == ReadAs::kC; };
      notes.push_back(
          fmt::format("{} flags come from {}", llvm::all_of(commands, is_c) ? "C" : "C++", name));
      notes.insert(notes.end(), remarks.begin(), remarks.end());
      for (Command& command : commands) {
        covered.insert(command.file);
        result.push_back(std::move(command));
      }
    } catch (const Error& error) {
      notes.push_back(fmt::format("{} is not used: {}", name, error.what()));
    }
  }
  return result;
}

}  // namespace

std::vector<Command> read_commands(const Sources& sources, Files& files,
                                   std::vector<std::string>& notes) {
  const BuildOptions& options = sources.build;
  std::vector<std::string> found;
  for (const SourceFile& other : sources.others) {
    if (is_database(other)) found.push_back(other.real_path);
  }
  return options.compile_commands.empty() ? read_found(found, files, notes)
                                          : read_given(options.compile_commands, files, notes);
}

}  // namespace assertcat::cpp
