// Whether Python files would get past their imports and their syntax, in the Python that runs them.
// The code is in python/runtime.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/VersionTuple.h>

#include "model/catalog.h"
#include "model/image_config.h"
#include "support/workers.h"
#include "trees/file_system.h"

namespace assertcat::python {

// One copy of it.
struct Sdk {
  std::string version;        // for people
  std::string folder;         // that it is imported from
  llvm::VersionTuple newest;  // that it may be

  // Older than 0.4.0, which made `details` optional and brought the rich assertions.
  [[nodiscard]] bool is_old() const { return newest < llvm::VersionTuple(0, 4); }
};

// All that `import antithesis` may lead to in a tree.
struct SdkPlaces {
  std::vector<Sdk> sdks;  // by folder
  // Those that hold a package, module or record of that name. The SDK is a namespace package, so a
  // user's own folder "antithesis" adds to it.
  std::vector<std::string> folders;
};

// `paths` are the real paths of the tree's folders and source files.
[[nodiscard]] SdkPlaces find_sdk_places(const FileSystem& files,
                                        std::span<const std::string_view> paths);

struct Interpreter {
  std::string name;            // for people: its path, or its base image
  llvm::VersionTuple version;  // empty if unknown
  bool lacks_sdk = false;      // and that is certain
  std::string sdk_elsewhere;   // a folder with a copy that it does not search
};

[[nodiscard]] bool is_interpreter_name(std::string_view file_name);

// `path` is the one that it is started by. Without a `config`, the user is unknown.
[[nodiscard]] Interpreter inspect_interpreter(const FileSystem& files, const std::string& path,
                                              const std::optional<ImageConfig>& config,
                                              const SdkPlaces& places);

// Whether the file is worth checking though nothing is known to start it. It costs one search.
[[nodiscard]] bool may_import_sdk(std::string_view real_path, std::string_view bytes);

struct Script {
  SourceFile source;
  // One of these runs it. A fault must hold for them all; with none, only imports are judged.
  std::vector<Interpreter> interpreters;
};

struct RuntimeFault {
  enum class Type {
    kNoSuchName,  // in any SDK
    kNameTooNew,  // for the SDK that is installed
    kSdkMissing,
    kSyntaxTooNew,
  };

  Type type = Type::kNoSuchName;
  Location location;
  std::string subject;      // the name or module, or the kind of syntax
  std::string module;       // that lacks the name
  std::string replacement;  // an import that works, if one is plain
  std::string needs;        // the version of the SDK or of Python
  Interpreter interpreter;
};

// Also checks the modules beside a script that it always imports. `shown_path` gives the name by
// which a real path is reported, or "" for a file that is to be left alone.
[[nodiscard]] std::vector<RuntimeFault> find_runtime_faults(
    const FileSystem& files, std::vector<Script> scripts, const SdkPlaces& places,
    llvm::function_ref<std::string(const std::string&)> shown_path, const Workers& workers);

}  // namespace assertcat::python
