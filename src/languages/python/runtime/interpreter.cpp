// Works out an interpreter's version and its sys.path from the files around it, as `site` does.
#include <algorithm>
#include <map>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/python/bounds.h"
#include "languages/python/runtime/sdk_imports.h"
#include "languages/python_runtime.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

using llvm::StringRef;
using llvm::VersionTuple;

// Of "python3.12" or "3.12.1.final.0". Empty without a minor version.
VersionTuple version_in(StringRef text) {
  text.consume_front("python");
  unsigned major = 0;
  unsigned minor = 0;
  if (text.consumeInteger(10, major) || !text.consume_front(".") ||
      text.consumeInteger(10, minor)) {
    return {};
  }
  return VersionTuple(major, minor);
}

bool is_site_folder(std::string_view folder) {
  return folder.ends_with("/site-packages") || folder.ends_with("/dist-packages");
}

class Installation {
 public:
  Installation(const FileSystem& files, const std::string& path) : files_(files) {
    const std::string program = real_path(path);
    // A script, such as pyenv's shim, may start any other.
    const ErrorOr<std::string> head = files.read_head(program, FileSystem::kMaxHeadBytes);
    if (!head || (head->starts_with("#!") && head->size() > 2) ||
        !file_name_of(program).starts_with("python")) {
      return;
    }
    std::string prefix(parent_of(parent_of(program)));
    const std::string environment = real_path(std::string(parent_of(parent_of(path))));
    const std::map<std::string, std::string> settings = read_settings(environment);
    const auto setting = [&](const char* name) {
      return settings.contains(name) ? settings.at(name) : "";
    };
    version_ = version_in(file_name_of(program));
    if (version_.empty()) version_ = version_in(setting("version") + setting("version_info"));
    if (version_.empty()) version_ = version_of_only_library(prefix);
    if (!settings.empty()) {
      add_site_folders(environment, "site-packages");
      is_isolated_ = !StringRef(setting("include-system-site-packages")).equals_insensitive("true");
      if (is_isolated_) return;
      if (settings.contains("home")) prefix = real_path(std::string(parent_of(setting("home"))));
    }
    if (prefix == "/usr") {
      for (const char* home : {"/usr", "/usr/local"}) add_site_folders(home, "dist-packages");
      if (resolve(files, "/etc/debian_version")) return;
      add_site_folders("/usr/local", "site-packages");
    }
    add_site_folders(prefix, "site-packages");
  }

  [[nodiscard]] VersionTuple version() const { return version_; }
  // Without any library, it is not known where it would look.
  [[nodiscard]] bool is_known() const { return has_library_; }

  [[nodiscard]] bool searches(const std::string& folder,
                              const std::optional<ImageConfig>& config) const {
    const auto variable = [&](const char* name) {
      return config && config->environment.contains(name) ? config->environment.at(name) : "";
    };
    const std::string working_directory = join_path("/", config ? config->working_directory : "");
    const std::string search_path = variable("PYTHONPATH");
    for (const StringRef entry : llvm::split(search_path, ':')) {
      if (real_path(join_path(working_directory, entry)) == folder) return true;
    }
    const std::string package = real_path(folder + "/antithesis");
    if (llvm::any_of(site_folders_, [&](const std::string& site) {
          return site == folder || is_added_by(site, folder) ||
                 (!package.empty() && real_path(site + "/antithesis") == package);
        })) {
      return true;
    }
    if (is_isolated_ || !variable("PYTHONNOUSERSITE").empty()) return false;
    const StringRef base = parent_of(parent_of(parent_of(folder)));
    if (!is_own_library(file_name_of(parent_of(folder)))) return false;
    if (const std::string set = variable("PYTHONUSERBASE"); !set.empty()) {
      return real_path(set) == base;
    }
    if (const std::string home = variable("HOME"); !home.empty()) {
      return real_path(home + "/.local") == base;
    }
    if (!base.ends_with("/.local")) return false;
    if (!config) return true;
    const StringRef user = StringRef(config->user).split(':').first;
    return (base == "/root/.local") == (user.empty() || user == "root" || user == "0");
  }

 private:
  [[nodiscard]] std::string real_path(const std::string& path) const {
    const ErrorOr<Resolved> real = resolve(files_, path);
    return real ? real->path : "";
  }

  [[nodiscard]] std::string text_at(const std::string& path) const {
    const std::string real = real_path(path);
    if (real.empty()) return "";
    const ErrorOr<std::string> text = files_.read(real, kMaxFileBytes);
    return text ? *text : "";
  }

  [[nodiscard]] std::vector<std::string> names_in(const std::string& folder) const {
    std::vector<std::string> names;
    const std::string real = real_path(folder);
    if (real.empty()) return names;
    if (const auto entries = files_.list(real)) {
      for (const DirectoryEntry& entry : *entries) names.push_back(entry.name);
    }
    return names;
  }

  [[nodiscard]] std::map<std::string, std::string> read_settings(const std::string& folder) const {
    std::map<std::string, std::string> settings;
    const std::string text = text_at(join_path(folder, "pyvenv.cfg"));
    for (const StringRef line : llvm::split(without_bom(text), '\n')) {
      const auto [name, value] = line.split('=');
      if (line.contains('=')) settings[name.trim().lower()] = value.trim();
    }
    return settings;
  }

  [[nodiscard]] VersionTuple version_of_only_library(const std::string& prefix) const {
    std::vector<std::string> names = names_in(join_path(prefix, "lib"));
    std::erase_if(names, [&](const std::string& name) {
      return !name.starts_with("python") ||
             !resolve(files_, join_path(prefix, "lib/" + name + "/os.py"));
    });
    return names.size() == 1 ? version_in(names[0]) : VersionTuple();
  }

  [[nodiscard]] bool is_own_library(std::string_view name) const {
    if (name == "python3") return version_.getMajor() != 2;
    return name.starts_with("python") && (version_.empty() || version_in(name) == version_);
  }

  void add_site_folders(const std::string& prefix, std::string_view last_part) {
    for (const char* lib : {"lib", "lib64"}) {
      for (const std::string& name : names_in(join_path(prefix, lib))) {
        if (!is_own_library(name)) continue;
        const std::string folder = join_path(join_path(join_path(prefix, lib), name), last_part);
        const std::string real = real_path(folder);
        if (!real.empty()) site_folders_.push_back(real);
        has_library_ =
            has_library_ || !real.empty() || resolve(files_, join_path(parent_of(folder), "os.py"));
      }
    }
  }

  [[nodiscard]] bool is_added_by(const std::string& site, const std::string& folder) const {
    return llvm::any_of(names_in(site), [&](const std::string& name) {
      if (!name.ends_with(".pth")) return false;
      const std::string text = text_at(join_path(site, name));
      return llvm::any_of(llvm::split(text, '\n'), [&](StringRef line) {
        return line.contains(folder) || real_path(join_path(site, line.trim())) == folder;
      });
    });
  }

  const FileSystem& files_;
  VersionTuple version_;
  std::vector<std::string> site_folders_;
  bool has_library_ = false;
  bool is_isolated_ = false;
};

}  // namespace

bool is_interpreter_name(std::string_view file_name) {
  StringRef name = file_name;
  return (name.consume_front("python") || name.consume_front("pypy")) &&
         name.rtrim("tm").find_first_not_of("0123456789.") == StringRef::npos;
}

Interpreter inspect_interpreter(const FileSystem& files, const std::string& path,
                                const std::optional<ImageConfig>& config, const SdkPlaces& places) {
  const Installation installation(files, path);
  Interpreter interpreter{path, installation.version()};
  if (!installation.is_known()) return interpreter;
  if (config) {
    const auto archives = config->environment.find("PYTHONPATH");
    const auto names = [&](const char* ending) { return contains(archives->second, ending); };
    if (config->environment.contains("PYTHONHOME") ||
        (archives != config->environment.end() &&
         llvm::any_of(std::array{".zip", ".whl", ".egg", ".pyz"}, names))) {
      return interpreter;
    }
  }
  std::string elsewhere;
  for (const std::string& folder : places.folders) {
    if (contains(folder, "/.cache/") || !holds_sdk(files, folder, places)) continue;
    // A copy that no installer placed is there for a script to find in its own way.
    if (!is_site_folder(folder) || installation.searches(folder, config)) return interpreter;
    if (elsewhere.empty()) elsewhere = folder;
  }
  interpreter.lacks_sdk = true;
  interpreter.sdk_elsewhere = std::move(elsewhere);
  return interpreter;
}

}  // namespace assertcat::python
