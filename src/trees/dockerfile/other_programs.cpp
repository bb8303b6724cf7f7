// A program that is not listed here may have done anything. Those that are cannot know of the
// platform's folders, so they reach only what they are told to.
#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"
#include "trees/dockerfile/process.h"

namespace assertcat::dockerfile {
namespace {

enum class Behaviour {
  kReads,    // changes no file, and prints what it reads
  kSystem,   // changes the base image's own files, and the output that it is given
  kBuilds,   // also adds its own files to the working directory
  kEdits,    // rewrites the files that it is given
  kUnpacks,  // may put anything where it is told to, or else into the working directory
  kAnything,
};

struct Programs {
  Behaviour behaviour;
  llvm::StringRef names;  // without a version at the end
};

constexpr std::array<Programs, 5> kPrograms = {{
    {Behaviour::kReads,
     "awk base cat cmp cut diff du egrep file fgrep grep head jq ldd ls md5sum nm objdump readelf "
     "readlink realpath seq sha1sum sha256sum sha512sum sort stat tail tr tree uniq wc envsubst "
     "yes"},
    {Behaviour::kSystem,
     "add-apt-repository addgroup adduser apk apt apt-cache apt-get apt-key apt-mark aptitude arch "
     "chpasswd chsh conda corepack cpanm date debconf-set-selections df dnf dpkg dpkg-architecture "
     "dpkg-divert dpkg-query dpkg-reconfigure ensurepip gem getconf getent gpg gpgconf groupadd "
     "groupmod hash "
     "hostname id ldconfig llvm-config locale-gen localedef lsb_release mamba microdnf micromamba "
     "nproc pacman passwd pg_config pip pipx pkg-config printenv rpm rustup setcap sleep sync type "
     "uname update-alternatives update-ca-certificates update-locale useradd userdel usermod which "
     "whoami yum zypper keytool openssl ssh-keygen"},
    {Behaviour::kBuilds,
     "grpc_tools.protoc antithesis-go-instrumentor ar bazel bundle c++ cabal cargo cc clang "
     "clang++ compileall conan "
     "dotnet g++ gcc go gofmt goimports gradle gradlew hatch jar javac kotlinc ld maturin mix mvn "
     "mvnw npm pdm pipenv pnpm poetry protoc rustc sbt stack tsc uv yarn zig"},
    {Behaviour::kEdits, "dos2unix objcopy patchelf sed strip tee truncate"},
    {Behaviour::kUnpacks,
     "bunzip curl git gunzip gzip patch rsync tar unxz unzip venv virtualenv wget xz"},
}};

llvm::StringRef without_version(llvm::StringRef program) {
  llvm::StringRef name = file_name_of(program);
  // As in x86_64-linux-gnu-gcc.
  for (const llvm::StringRef system : {"gnu-", "musl-"}) {
    if (name.contains(system)) name = name.split(system).second;
  }
  return name.rtrim("0123456789.-");
}

Behaviour behaviour_of(llvm::StringRef name) {
  for (const Programs& row : kPrograms) {
    if (llvm::is_contained(llvm::split(row.names, ' '), name)) return row.behaviour;
  }
  return Behaviour::kAnything;
}

class OtherProgram {
 public:
  OtherProgram(const Process& process, const RanCommand& command)
      : process_(process),
        command_(command),
        files_(process.stage.files),
        step_(process.stage.step),
        words_(process.arguments) {
    if (without_version(words_[0]) == "python" && words_.size() > 2 && words_[1] == "-m") {
      words_ = words_.subspan(2);
    }
    name_ = without_version(words_[0]);
    words_ = words_.subspan(1);
  }

  char run() {
    if (words_.size() == 1 && name_ != "make" &&
        llvm::is_contained({"--version", "-version", "-V", "-v", "version", "--help"}, words_[0])) {
      return kBaseText;
    }
    if (name_ == "assertcat") return write_manifest();
    if (name_ == "find") return find();
    if (name_ == "xargs") return xargs();
    if (only_imports()) return kBaseText;
    switch (runs_scripts() ? Behaviour::kAnything : behaviour_of(name_)) {
      case Behaviour::kReads:
        if (name_ == "awk" && has("-i")) edit();
        return kAnyText;
      case Behaviour::kBuilds:
        disturb_word(files_, process_.working_directory, {step_}, {});
        count_missing_operands();
        [[fallthrough]];
      case Behaviour::kSystem:
        add_outputs();
        return kBaseText;
      case Behaviour::kEdits:
        edit();
        return kAnyText;
      case Behaviour::kUnpacks:
        unpack();
        return kAnyText;
      case Behaviour::kAnything:
        break;
    }
    give_up(process_.stage, fmt::format("it runs {}", is_known(name_) ? name_.str() : "a program"));
    return kAnyText;
  }

 private:
  [[nodiscard]] bool has(std::string_view word) const { return llvm::is_contained(words_, word); }

  // As in `go run` and `npm run`. The platform's instrumentor is no script of the user's.
  [[nodiscard]] bool runs_scripts() const {
    if (behaviour_of(name_) != Behaviour::kBuilds || words_.empty()) return false;
    return llvm::is_contained({"run", "exec", "generate", "xtask"}, words_[0]) &&
           !(words_.size() > 1 && (contains(words_[1], "antithesis-go-") || words_[1] == "build"));
  }

  // As in `python3 -c "import antithesis"`.
  [[nodiscard]] bool only_imports() const {
    return name_ == "python" && words_.size() == 2 && words_[0] == "-c" &&
           words_[1].find_first_of("\n/") == std::string::npos &&
           llvm::all_of(llvm::split(words_[1], ';'), [](llvm::StringRef statement) {
             const llvm::StringRef word = statement.ltrim().take_while(llvm::isAlpha);
             return word == "import" || word == "from" || word == "print";
           });
  }

  // The values of these options, as `-o X` or `--output=X`.
  [[nodiscard]] std::vector<std::string> values_of(llvm::StringRef options) const {
    std::vector<std::string> values;
    for (size_t index = 0; index < words_.size(); ++index) {
      const auto [option, value] = llvm::StringRef(words_[index]).split('=');
      if (!llvm::is_contained(llvm::split(options, ' '), option)) continue;
      if (!value.empty()) values.push_back(value.str());
      if (value.empty() && index + 1 < words_.size()) values.push_back(words_[index + 1]);
    }
    return values;
  }

  // The value of a short option that may end a group, as in `curl -fsSLo X`.
  [[nodiscard]] std::optional<std::string> value_of_letter(char letter) const {
    for (size_t index = 0; index < words_.size(); ++index) {
      const std::string& word = words_[index];
      if (!word.starts_with('-') || word.starts_with("--")) continue;
      if (word.ends_with(std::string{letter, '-'})) return "-";
      if (word.starts_with(std::string{'-', letter, '/'})) return word.substr(2);
      if (word.ends_with(letter) && index + 1 < words_.size()) return words_[index + 1];
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> operands() const {
    std::vector<std::string> operands;
    std::ranges::copy_if(words_, std::back_inserter(operands), [](const std::string& word) {
      return !word.empty() && !word.starts_with('-') && !contains(word, "://");
    });
    return operands;
  }

  void count_missing_operands() {
    const std::vector<std::string> outputs = values_of("-o");
    for (const std::string& word : words_) {
      if (!word.starts_with("./") || llvm::is_contained(outputs, word)) continue;
      const std::string path = process_.path_of(word.substr(0, word.find("...")));
      if (!files_.look_up(path).entry) ++process_.stage.history.missing_operands;
    }
  }

  void put_file(const std::string& word, uint32_t permissions) {
    const std::string path = process_.path_of(word);
    const Lookup found = files_.look_up(path);
    if (!is_known(path) || word.ends_with('/') || found.is_folder()) {
      disturb_word(files_, path, {step_}, {});
      return;
    }
    if (word == "-" || is_within(path, "/dev")) return;
    Entry file = files_.new_entry(FileType::kRegular, Entry::Content::kUnknown);
    file.permissions = permissions;
    file.command = &command_;
    if (!process_.is_certain) file.changes = Changes::all(step_);
    if (found.entry || permissions != 0755) file.changes.add({.mode = step_});
    files_.put(found.path, std::move(file));
  }

  void add_outputs() {
    const bool makes_program = llvm::is_contained(
        {"go", "cc", "c++", "gcc", "g++", "clang", "clang++", "rustc", "ld"}, name_);
    const std::vector<std::string> programs = values_of(makes_program ? "-o" : "");
    for (const std::string& word : programs)
      put_file(word, has("-c") && name_ != "go" ? 0644 : 0755);
    // These may be given copies of the checkout's code.
    for (const std::string& word : values_of("--target -t --prefix --root")) {
      if (name_ == "pip" || name_ == "uv") open(word, Reach::kAnything);
    }
    if (name_ == "uv" && has("venv")) open(operands().back(), Reach::kAnything);
    if (llvm::any_of(process_.arguments,
                     [](auto& word) { return contains(word, "antithesis-go-instrumentor"); }) &&
        files_.look_up(process_.path_of(process_.arguments.back())).is_folder()) {
      open(process_.arguments.back(), Reach::kOwnFiles);
    }
    open_platform_paths(Reach::kOwnFiles);
    for (const std::string& word : operands()) {
      if (!llvm::is_contained({".deb", ".rpm", ".apk"}, extension_of(word))) continue;
      // A package of the checkout's own may hold anything.
      const Lookup package = files_.look_up(process_.path_of(word));
      if (word.find(kUnlistedName) != std::string::npos ||
          (package.entry && package.entry->command == nullptr)) {
        open("/", Reach::kAnything);
        process_.stage.history.add_unfollowed(step_, "it installs a package from a file");
      }
    }
    for (const auto& [variable, value] : command_.environment) {
      const bool names_output = llvm::is_contained(
          {"GOBIN", "CARGO_TARGET_DIR", "CARGO_INSTALL_ROOT", "PIP_TARGET"}, variable);
      if (names_output) open(value, Reach::kOwnFiles);
    }
  }

  // Whatever option names one, it may be an output.
  void open_platform_paths(Reach reach) {
    for (const std::string& word : words_) {
      const size_t start =
          contains(word, "/opt/antithesis") ? word.find("/opt/antithesis") : word.find('=') + 1;
      const std::string path = process_.path_of(word.substr(start));
      const bool is_absolute = word.substr(start).starts_with('/');
      if (!contains(word, "://") &&
          enters_platform_folder(is_absolute ? "/" : process_.working_directory, path)) {
        open(path, reach);
      }
    }
  }

  void open(const std::string& word, Reach reach) {
    disturb_word(files_, process_.path_of(word), {step_, reach}, {});
  }

  void edit() {
    const bool is_in_place = llvm::any_of(words_, [](llvm::StringRef word) {
      return word.starts_with("--in-place") ||
             (word.starts_with("-") && !word.starts_with("--") && word.contains('i'));
    });
    if (name_ == "sed" && !is_in_place) return;
    std::vector<std::string> files = operands();
    if (name_ == "sed" && !files.empty()) {
      const std::vector<std::string> scripts = values_of("-e --expression");
      if (scripts.empty()) files.erase(files.begin());
      std::erase_if(files, [&](const auto& word) { return llvm::is_contained(scripts, word); });
    }
    const bool creates = name_ != "sed" && name_ != "dos2unix";
    for (const std::string& word : files) {
      disturb_word(files_, process_.path_of(word), {creates ? step_ : nullptr}, {.edit = step_});
    }
  }

  void unpack() {
    const std::vector<std::string> given = operands();
    if (name_ == "curl" || name_ == "wget") {
      std::vector<std::string> outputs = values_of("--output --output-document");
      if (auto word = value_of_letter(name_ == "curl" ? 'o' : 'O')) outputs.push_back(*word);
      for (const std::string& word : outputs) put_file(word, 0644);
      std::vector<std::string> folders = values_of("-P --directory-prefix --output-dir");
      if (folders.empty() && outputs.empty()) folders.emplace_back(".");
      for (const std::string& word : folders) open(word, Reach::kOwnFiles);
      return;
    }
    if (name_ == "git" && (has("config") || has("rev-parse") || has("describe"))) return;
    std::vector<std::string> places = values_of(name_ == "unzip" ? "-d" : "-C --directory");
    if (const auto word = value_of_letter('C')) places.push_back(*word);
    const bool is_clone = name_ == "git" && has("clone");
    if (is_clone && contains(words_.back(), "://")) {
      llvm::StringRef name = file_name_of(words_.back());
      name.consume_back(".git");
      places = {name.str()};
    } else if (is_clone || !llvm::is_contained({"git", "patch", "tar", "unzip"}, name_)) {
      if (!given.empty()) places = {given.back()};
    } else if (places.empty()) {
      places = {"."};
    }
    const bool overwrites = name_ == "git" || name_ == "patch" || name_ == "rsync";
    for (const std::string& word : places) {
      disturb_word(files_, process_.path_of(word), {step_, Reach::kAnything},
                   overwrites || name_.ends_with("zip") ? Changes::all(step_) : Changes{});
    }
    if (name_ != "venv" && name_ != "virtualenv") {
      process_.stage.history.add_unfollowed(step_, fmt::format("it runs {}", name_.str()));
    }
  }

  // What a program that is handed files does to them. None if it may do more.
  [[nodiscard]] std::optional<Changes> changes_by(llvm::StringRef program) const {
    const Behaviour behaviour = behaviour_of(program);
    if (program == "chmod" || program == "chown") return Changes{.mode = step_};
    if (program == "rm") return Changes{.removal = step_};
    if (behaviour == Behaviour::kEdits) return Changes{.edit = step_};
    const bool may_do_more = behaviour == Behaviour::kAnything || behaviour == Behaviour::kUnpacks;
    return may_do_more && program != "echo" ? std::nullopt : std::optional(Changes{});
  }

  char xargs() {
    const std::vector<std::string> given = operands();
    const std::optional<Changes> changes =
        changes_by(given.empty() ? "echo" : without_version(given[0]));
    if (!changes) give_up(process_.stage, "it runs xargs");
    if (changes && changes != Changes{}) {
      files_.disturb("/", {}, *changes);
      process_.stage.history.add_unfollowed(step_, "it runs xargs");
    }
    return kAnyText;
  }

  // What its actions do, they do to the folders that it searches and to the paths that they name.
  char find() {
    for (auto action = words_.begin(); action != words_.end(); ++action) {
      if (*action != "-delete" && !(action->starts_with("-exec") && action + 1 != words_.end()))
        continue;
      const llvm::StringRef program = *action == "-delete" ? "rm" : without_version(action[1]);
      const std::string cause = fmt::format("it runs {} through find", program.str());
      const std::optional<Changes> changes = changes_by(program);
      if (changes == Changes{}) continue;
      process_.stage.history.add_unfollowed(step_, cause);
      if (changes) {
        change_found(*changes, Words(words_.begin(), action));
      } else if (*action == "-exec" && llvm::is_contained({"cp", "ln", "install"}, program)) {
        for (const std::string& word : Words(action + 2, words_.end())) {
          if (word == ";" || word == "+") break;
          if (word.starts_with('-') || word == "{}") continue;
          open(contains(word, "{}") ? word.substr(0, word.find("{}")) + kAnyText : word,
               Reach::kAnything);
        }
      } else {
        give_up(process_.stage, cause);
      }
    }
    return kAnyText;
  }

  // Only `-name` narrows it down, as in the usual removal of __pycache__.
  void change_found(Changes changes, Words search) {
    const auto tests = std::ranges::find_if(search, [](const std::string& word) {
      return word.starts_with('-') || word == "(" || word == "!";
    });
    std::vector<std::string> folders(search.begin(), tests);
    if (folders.empty()) folders.emplace_back(".");
    const std::vector<std::string> names = values_of("-name");
    const bool is_narrow = names.size() == 1 && is_known(names[0]) && !has("!") && !has("-not") &&
                           !has("-o") && !has("-or");
    for (const std::string& word : folders) {
      const Lookup top = files_.look_up(process_.path_of(word));
      if (!is_narrow || !top.is_folder()) {
        disturb_word(files_, process_.path_of(word), {}, changes);
        continue;
      }
      for_each_entry(*top.entry, top.path, [&](const std::string& path, const Entry&) {
        if (name_matches(names[0], std::string(file_name_of(path)))) {
          files_.disturb(path, {}, changes);
        }
      });
    }
  }

  char write_manifest() {
    const std::vector<std::string> folders = values_of("-o --output");
    if (has("build") && !folders.empty()) {
      put_file(join_path(folders.back(), process_.stage.manifest_file), 0644);
    }
    return kAnyText;
  }

  const Process& process_;
  const RanCommand& command_;
  FileTree& files_;
  const Step* step_;
  Words words_;
  llvm::StringRef name_;
};

}  // namespace

char run_other_program(const Process& process, const RanCommand& command) {
  return OtherProgram(process, command).run();
}

void give_up(Workspace& stage, std::string cause) {
  stage.history.add_unfollowed(stage.step, std::move(cause));
  stage.files.disturb("/", {stage.step, Reach::kAnything}, Changes::all(stage.step));
}

}  // namespace assertcat::dockerfile
