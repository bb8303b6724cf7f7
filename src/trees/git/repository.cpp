#include "trees/git/repository.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include "support/error.h"
#include "support/text.h"
#include "trees/disk/disk.h"
#include "trees/path.h"

namespace assertcat::git {
namespace {

using llvm::StringRef;

constexpr std::string_view kGetHistory =
    "this is a shallow clone. Run `git fetch --unshallow`, or give actions/checkout "
    "`fetch-depth: 0`";

std::vector<StringRef> records_of(StringRef output) {
  llvm::SmallVector<StringRef> records;
  output.split(records, '\0', -1, /*KeepEmpty=*/false);
  return {records.begin(), records.end()};
}

Mode mode_of(StringRef octal) {
  uint32_t mode = 0;
  (void)octal.getAsInteger(8, mode);
  return static_cast<Mode>(mode);
}

std::string on_one_line(StringRef errors) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(errors, words);
  if (!words.empty() && words.front() == "fatal:") words.erase(words.begin());
  return llvm::join(words, " ");
}

}  // namespace

Repository::Repository(const std::string& folder, Environment environment)
    : top_(folder), environment_(std::move(environment)) {
  if (!llvm::sys::findProgramByName("git")) {
    throw Error("reading a revision needs `git`, which is not on the PATH");
  }
  // In a hook, these describe the working directory, and `folder` may be another.
  const auto index_file = environment_.extract("GIT_INDEX_FILE");
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CONFIG"}) {
    environment_.erase(name);
  }
  // The second is for a Git that does not know the first.
  environment_["GIT_NO_LAZY_FETCH"] = "1";
  environment_["GIT_ALLOW_PROTOCOL"] = "";

  const ToolResult found =
      try_run({"rev-parse", "--is-shallow-repository", "--git-common-dir", "--show-toplevel"});
  const auto lines = llvm::to_vector(llvm::split(StringRef(found.output).rtrim('\n'), '\n'));
  if (!found.is_ok || lines.size() != 3) {
    throw Error(fmt::format("Git cannot open {}: {}", folder, on_one_line(found.errors)));
  }
  is_shallow_ = lines[0] == "true";
  common_folder_ = join_path(folder, lines[1]);
  top_ = lines[2];
  // `git commit -a` stages into an index of its own.
  if (llvm::SmallString<256> here;
      index_file && !llvm::sys::fs::real_path(".", here) && is_within(here.str(), top_)) {
    environment_[index_file.key()] = join_path(here.str(), index_file.mapped());
  }
  read_configuration();
}

void Repository::read_configuration() {
  const std::string settings = run({"config", "--list", "-z"});
  for (const StringRef setting : records_of(settings)) {
    const auto [key, value] = setting.split('\n');
    if (key == "core.filemode") {
      trusts_execute_bits_ =
          value == "true" || run({"config", "--type=bool", key.str()}) == "true\n";
    }
    if (key == "extensions.partialclone" || key.ends_with(".promisor")) is_partial_ = true;
    if (!key.starts_with("filter.")) continue;
    // Git filters a file to tell whether it has changed. -c could not name this filter.
    if (key.contains('=')) {
      throw Error(fmt::format("cannot turn Git's {} off; rename that filter", in_quotes(key)));
    }
    overrides_.push_back(key.str() + '=');
  }
}

std::optional<Repository> Repository::submodule(const std::string& path) const {
  const std::string folder = join_path(top_, path);
  if (!llvm::sys::fs::exists(join_path(folder, ".git"))) return std::nullopt;
  Environment environment = environment_;
  environment.erase("GIT_INDEX_FILE");
  Repository inner(folder, std::move(environment));
  return inner.top_ == folder ? std::optional(std::move(inner)) : std::nullopt;
}

ToolResult Repository::try_run(const std::vector<std::string>& arguments,
                               std::string_view input) const {
  std::vector<std::string> words = {"git", "--no-pager", "--no-optional-locks", "-C", top_};
  for (const std::string& setting : overrides_) words.insert(words.end(), {"-c", setting});
  llvm::append_range(words, arguments);
  return run_tool(words, environment_, input);
}

std::string Repository::run(const std::vector<std::string>& arguments) const {
  ToolResult outcome = try_run(arguments);
  if (outcome.is_ok) return std::move(outcome.output);
  throw Error(
      fmt::format("`git {}` failed in {}: {}", arguments[0], top_, on_one_line(outcome.errors)));
}

std::optional<std::string> Repository::commit_named(const std::string& revision) const {
  if (revision.starts_with('-')) return std::nullopt;
  const ToolResult found = try_run({"rev-parse", "--quiet", "--verify", revision + "^{commit}"});
  // "^main" is no commit, but passes.
  const StringRef id = StringRef(found.output).trim();
  return found.is_ok && llvm::all_of(id, llvm::isHexDigit) ? std::optional(id.str()) : std::nullopt;
}

std::string Repository::merge_base(const std::string& revision) const {
  const std::optional<std::string> commit = commit_named(revision);
  if (!commit) {
    std::string fix = "check its name, or run `git fetch`";
    if (const std::string remote = "origin/" + revision; commit_named(remote)) {
      fix = fmt::format("did you mean `{}`?", remote);
    } else if (contains(revision, "..")) {
      fix = "name only the start of the range";
    } else if (StringRef branch = revision; is_shallow_ && branch.consume_front("origin/")) {
      // Such a clone fetches only its own branch, unless told otherwise.
      fix = fmt::format(
          "this is a shallow clone. Run `git fetch --unshallow origin {}`, or give "
          "actions/checkout `fetch-depth: 0`",
          shell_word(fmt::format("{0}:refs/remotes/origin/{0}",
                                 branch.take_front(branch.find_first_of("~^")).str())));
    } else if (is_shallow_) {
      fix = kGetHistory;
    }
    throw Error(fmt::format("Git knows no commit {}; {}", in_quotes(revision), fix));
  }
  std::vector<std::string> arguments = {"merge-base", *commit, "HEAD"};
  // The work tree already holds the other side of an unfinished merge.
  if (const auto other = commit_named("MERGE_HEAD")) arguments.push_back(*other);
  const ToolResult base = try_run(arguments);
  if (base.is_ok) return StringRef(base.output).trim().str();
  throw Error(fmt::format("HEAD and {} have no commit in common; {}", in_quotes(revision),
                          is_shallow_ ? kGetHistory : "name a revision of the same history"));
}

void Repository::fail_to_read(std::string_view what, const std::string& commit,
                              std::string_view errors) const {
  if (is_partial_ && !commit.empty()) {
    throw Error(fmt::format(
        "this partial clone lacks files of {0}, and nothing is fetched for an audit; `git -C {1} "
        "diff --shortstat {0}` fetches them",
        commit, shell_word(top_)));
  }
  throw Error(fmt::format("Git cannot read {} of {}: {}", what,
                          commit.empty() ? "the index" : commit, on_one_line(errors)));
}

Entries Repository::files_of(const std::string& commit) const {
  const ToolResult tree = try_run({"ls-tree", "-r", "-z", commit});
  if (!tree.is_ok) fail_to_read("the files", commit, tree.errors);
  Entries entries;
  for (const StringRef record : records_of(tree.output)) {
    const auto [about, path] = record.split('\t');  // MODE TYPE ID
    entries.emplace_hint(entries.end(), path,
                         Entry{mode_of(about.split(' ').first), about.rsplit(' ').second.str()});
  }
  return entries;
}

Index Repository::index() const {
  const std::string listing = run({"ls-files", "-z", "-v", "--stage"});
  Index index;
  for (const StringRef record : records_of(listing)) {
    const auto [about, path] = record.split('\t');  // TAG MODE ID STAGE
    const auto [mode, rest] = about.substr(2).split(' ');
    index.entries.emplace_hint(index.entries.end(), path,
                               Entry{mode_of(mode), rest.split(' ').first.str()});
    // "S" is for skip-worktree, and a small letter for assume-unchanged.
    const bool is_skipped = about.starts_with_insensitive("S");
    if (is_skipped && !llvm::sys::fs::exists(join_path(top_, path))) {
      index.not_checked_out.emplace(path);
    } else if (is_skipped || llvm::isLower(about.front())) {
      index.unwatched.emplace(path);
    }
    if (!about.ends_with("0")) index.unmerged.emplace(path);
  }
  return index;
}

std::set<std::string> Repository::paths_from(const std::vector<std::string>& arguments) const {
  const std::string listing = run(arguments);
  std::set<std::string> paths;
  for (const StringRef path : records_of(listing)) paths.emplace(path.rtrim('/'));
  return paths;
}

std::set<std::string> Repository::only_announced() const {
  return paths_from({"diff-files", "-z", "--name-only", "--diff-filter=A", "--ignore-submodules",
                     "--ita-invisible-in-index"});
}

std::set<std::string> Repository::unstaged() const {
  return paths_from({"ls-files", "-z", "--others", "--exclude-standard", "--modified"});
}

std::set<std::string> Repository::ignored() const {
  return paths_from(
      {"ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory"});
}

std::map<std::string, std::string> Repository::blobs(
    const std::map<std::string, std::string>& paths_by_id, const std::string& commit) const {
  std::map<std::string, std::string> blobs;
  if (paths_by_id.empty()) return blobs;
  const ToolResult batch = try_run({"cat-file", "--batch=%(objectsize)", "--buffer"},
                                   llvm::join(llvm::make_first_range(paths_by_id), "\n") + '\n');
  StringRef rest = batch.output;
  for (const auto& [id, path] : paths_by_id) {
    const auto [header, after] = rest.split('\n');
    size_t size = 0;
    if (header.getAsInteger(10, size) || size >= after.size()) {
      fail_to_read(path, commit,
                   fmt::format("its object {} is missing or damaged; `git fsck` tells more", id));
    }
    blobs[id] = after.take_front(size);
    rest = after.drop_front(size + 1);
  }
  return blobs;
}

std::string Repository::with_line_endings(const std::string& id, const std::string& path) const {
  return run({"cat-file", "--filters", "--path=" + path, id});
}

std::optional<std::string> Repository::large_file(std::string_view pointer) const {
  if (!pointer.starts_with("version https://git-lfs.")) return std::nullopt;
  const std::string id = StringRef(pointer).split("\noid sha256:").second.split('\n').first.str();
  if (id.size() != 64 || !llvm::all_of(id, llvm::isHexDigit)) return std::nullopt;
  const std::string path =
      fmt::format("{}/lfs/objects/{}/{}/{}", common_folder_, id.substr(0, 2), id.substr(2, 2), id);
  return llvm::sys::fs::is_regular_file(path) ? std::optional(read_host_file(path)) : std::nullopt;
}

}  // namespace assertcat::git
