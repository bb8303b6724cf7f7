#include "cpp/compile_commands.h"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>
#include <nlohmann/json.hpp>

#include "cpp/bounds.h"
#include "fs/disk.h"
#include "fs/path.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cpp {
namespace {

struct Entry {
  std::string directory;
  std::string file;  // absolute
  std::vector<std::string> words;
};

std::string normalized(std::string_view folder, std::string_view path) {
  llvm::SmallString<128> result(join_path(folder, path));
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return std::string(result);
}

std::vector<std::string> split_words(std::string_view line) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*, 64> words;
  llvm::cl::TokenizeGNUCommandLine(without_bom(line), saver, words);
  return {words.begin(), words.end()};
}

// Throws Error with the cause alone.
std::vector<Entry> parse_entries(std::string_view text, std::string_view database_folder) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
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
      entry.file = normalized(entry.directory, item["file"].get<std::string>());
      entry.words = item.contains("arguments") ? item["arguments"].get<std::vector<std::string>>()
                                               : split_words(item["command"].get<std::string>());
      entries.push_back(std::move(entry));
    }
  } catch (const nlohmann::json::exception& error) {
    throw Error(printable(llvm::StringRef(error.what()).split("] ").second));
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
    const File* file = files.file_at(entry.file);
    if (file != nullptr && file->in_catalog) return {};
  }
  for (const Entry& entry : entries) {
    for (const File* source : files.sources_named(file_name_of(entry.file))) {
      std::string_view from = entry.file;
      std::string_view to = source->real_path;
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

std::optional<std::string> read_regular(const FileSystem& tree, std::string_view path) {
  const ErrorOr<Resolved> found = resolve(tree, path);
  if (!found || found->status.type != FileType::kRegular) return std::nullopt;
  ErrorOr<std::string> text = tree.read(found->path, kMaxDatabaseBytes);
  return text ? std::optional(std::move(*text)) : std::nullopt;
}

class Database {
 public:
  // `home` is the tree that holds the database at `path`.
  Database(const FileSystem& home, std::string path, Files& files, std::vector<std::string>& notes)
      : home_(home), path_(std::move(path)), files_(files), notes_(notes) {}

  std::vector<Command> commands(std::string_view text) {
    std::vector<Entry> entries = parse_entries(text, parent_of(path_));
    std::erase_if(entries, [](const Entry& entry) { return !is_unit_name(entry.file); });
    move_ = find_move(entries, files_);
    if (!move_.from.empty()) {
      notes_.push_back(fmt::format("the compile commands were written for {}, which is read as {}",
                                   printable(move_.from), printable(move_.to)));
    }
    std::vector<Command> result;
    for (Entry& entry : entries) {
      if (File* file = files_.file_at(move_.apply(entry.file))) {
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
  Command command_for(Entry& entry, File& file) {
    const bool complete = expand_response_files(entry);
    const auto locate = [&](std::string_view path) {
      return move_.apply(normalized(entry.directory, path));
    };
    Command command{.file = &file, .flags = parse_flags(entry.words, locate)};
    command.flags.incomplete = !complete;
    for (std::string& name : command.flags.forced_includes) {
      if (files_.file_at(locate(name)) != nullptr) name = locate(name);
    }
    for (const std::string& word : entry.words) {
      if (word.ends_with(file_name_of(entry.file)) &&
          normalized(entry.directory, word) == entry.file) {
        command.spelling = word;
      }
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
      std::optional<std::string> text = read_regular(home_, path);
      if (!text) text = read_regular(files_.tree(), move_.apply(path));
      if (!text) text = read_regular(home_, normalized(parent_of(path_), name));
      if (text && ++expanded <= kMaxResponseFiles) {
        const std::vector<std::string> more = split_words(*text);
        word = words.insert(word, more.begin(), more.end());
      } else if (!name.ends_with(
                     ".modmap")) {  // CMake makes these late, and they hold no flag of ours
        complete = false;
        if (unread_.empty()) unread_ = path;
      }
    }
    return complete;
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
    const std::string name = printable(database != nullptr ? database->path : path);
    try {
      const std::optional<std::string> text = read_regular(files.tree(), path);
      if (!text) throw Error("it cannot be read");
      std::vector<std::string> remarks;
      std::vector<Command> commands = Database(files.tree(), path, files, remarks).commands(*text);
      std::erase_if(commands,
                    [&](const Command& command) { return covered.contains(command.file); });
      if (commands.empty()) continue;
      notes.push_back("C++ flags come from " + name);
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

std::vector<Command> read_commands(const Options& options, Files& files,
                                   std::vector<std::string>& notes) {
  return options.compile_commands.empty() ? read_found(options.found_databases, files, notes)
                                          : read_given(options.compile_commands, files, notes);
}

}  // namespace assertcat::cpp
