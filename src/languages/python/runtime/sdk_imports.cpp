#include "languages/python/runtime/sdk_imports.h"

#include <array>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "languages/python/bounds.h"
#include "languages/python/syntax/module.h"
#include "languages/python/syntax/words.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

using llvm::StringRef;
using llvm::VersionTuple;

constexpr VersionTuple kFirstRelease(0, 1, 15);
constexpr VersionTuple kLastRelease(0, 4, 0);

struct Exports {
  std::string_view module;
  VersionTuple since;
  std::string_view names;  // those that it is there for
  std::string_view also;   // those that it happens to have, in some release
};

constexpr std::array<Exports, 8> kExports = {{
    {"antithesis", kFirstRelease, "assertions lifecycle random"},
    {"antithesis", kLastRelease, "catalog"},
    {"antithesis.assertions", kFirstRelease,
     "always always_or_unreachable sometimes reachable unreachable assert_raw",
     "ASSERTION_CATALOG_ENV_VAR ASSERTION_CATALOG_NAME Any AssertInfo AssertionDisplay "
     "AssertionKind BOOLEAN COVERAGE_MODULE_LIST Dict Mapping NUMERIC Optional PROBLEM_TEXT Path "
     "Union assert_tracker cast cat_path coverage currentframe details_object dispatch_guidance "
     "dispatch_output dispatch_with_details find_spec get_tracker_entry guidance_info inspect "
     "instrumentation_folder instrumentation_path json json_catalog_path os should_emit_numeric "
     "sys"},
    {"antithesis.assertions", kLastRelease,
     "always_greater_than always_greater_than_or_equal_to always_less_than "
     "always_less_than_or_equal_to always_some sometimes_all sometimes_greater_than "
     "sometimes_greater_than_or_equal_to sometimes_less_than sometimes_less_than_or_equal_to"},
    {"antithesis.lifecycle", kFirstRelease, "send_event setup_complete",
     "Any Dict Mapping Optional SerializationFailure details_object dispatch_output "
     "dispatch_with_details json"},
    {"antithesis.random", kFirstRelease, "get_random random_choice",
     "Any List dispatch_random random"},
    {"antithesis.random", VersionTuple(0, 2, 0), "AntithesisRandom"},
    {"antithesis.catalog", kLastRelease,
     "Assertion AssertionKind GuidanceDeclaration SourceLocation assertions load register scan_ast "
     "scan_source scan_tree write",
     "ASSERTION_CATALOG_ENV_VAR ASSERTION_CATALOG_NAME AssertInfo IO Iterable List NUMERIC "
     "Optional Union guidance_info json os replace"},
}};

// The first release that has it, or nothing.
std::optional<VersionTuple> release_with(std::string_view module, std::string_view name) {
  for (const Exports& row : kExports) {
    if (row.module == module && (is_among(row.names, name) || is_among(row.also, name))) {
      return row.since;
    }
  }
  return std::nullopt;
}

// Whether the module with this stem, a path with no ending, may have the name.
bool may_provide(const FileSystem& files, const std::string& stem, std::string_view name) {
  if (const ErrorOr<Resolved> folder = resolve(files, stem)) {
    const auto entries = files.list(folder->path);
    if (entries && llvm::any_of(*entries, [&](const DirectoryEntry& entry) {
          return StringRef(entry.name).split('.').first == StringRef(name);
        })) {
      return true;
    }
  }
  return llvm::any_of(std::array{".py", "/__init__.py"}, [&](const char* ending) {
    const ErrorOr<Resolved> real = resolve(files, stem + ending);
    if (!real) return false;
    ErrorOr<std::string> bytes = files.read(real->path, kMaxFileBytes);
    if (!bytes) return true;
    const SourceFile file{real->path, real->path};
    Module module(file, decode_source(std::move(*bytes)), Shortcuts::kOn);
    const auto has = [&](std::string_view word) { return !module.mentions(word).nodes.empty(); };
    return module.damage() || has(name) || has("__getattr__") || has("globals") || has("modules") ||
           !module.star_imports().empty();
  });
}

std::string working_import(std::string_view module, std::string_view name) {
  const auto spell = [](std::string_view home, std::string_view member) {
    return fmt::format("from {} import {}", home, member);
  };
  for (const Exports& row : kExports) {
    if (is_among(row.names, name)) return spell(row.module, name);
  }
  std::vector<std::string_view> names;
  for (const Exports& row : kExports) {
    if (row.module == module) llvm::append_range(names, llvm::split(row.names, ' '));
  }
  const std::string_view meant = nearest(name, names);
  return meant.empty() ? "" : spell(module, meant);
}

std::optional<RuntimeFault> judge_member(const FileSystem& files, const SdkPlaces& places,
                                         std::string_view module, std::string_view name) {
  if (name.starts_with('_') || !is_released_module(module)) return std::nullopt;
  const std::optional<VersionTuple> since = release_with(module, name);
  const auto is_older = [&](const Sdk& sdk) { return sdk.newest < *since; };
  if (since &&
      (*since == kFirstRelease || places.sdks.empty() || !llvm::all_of(places.sdks, is_older))) {
    return std::nullopt;
  }
  std::string stem(module);
  std::ranges::replace(stem, '.', '/');
  for (const std::string& folder : places.folders) {
    if (may_provide(files, join_path(folder, stem), name)) return std::nullopt;
  }
  RuntimeFault fault{.subject = std::string(name), .module = std::string(module)};
  if (since) {
    fault.type = RuntimeFault::Type::kNameTooNew;
    fault.needs = since->getAsString();
    return fault;
  }
  // A later release may have it, and only its files could tell.
  for (const Sdk& sdk : places.sdks) {
    if (sdk.newest > kLastRelease && !resolve(files, join_path(sdk.folder, "antithesis"))) {
      return std::nullopt;
    }
  }
  fault.replacement = working_import(module, name);
  return fault;
}

}  // namespace

bool holds_sdk(const FileSystem& files, const std::string& folder, const SdkPlaces& places) {
  if (llvm::is_contained(llvm::map_range(places.sdks, std::mem_fn(&Sdk::folder)), folder)) {
    return true;
  }
  return llvm::any_of(std::array{"antithesis/assertions.py", "antithesis/assertions.pyc",
                                 "antithesis/assertions", "antithesis/lifecycle.py",
                                 "antithesis/random.py", "antithesis/__init__.py", "antithesis.py"},
                      [&](const char* name) { return !!resolve(files, join_path(folder, name)); });
}

bool is_released_module(std::string_view module) {
  return llvm::any_of(kExports, [&](const Exports& row) { return row.module == module; });
}

std::optional<RuntimeFault> judge_import(const FileSystem& files, const SdkPlaces& places,
                                         std::string_view module, std::string_view name) {
  const auto [package, below] = StringRef(module).split('.');
  if (!below.empty()) {
    if (auto fault = judge_member(files, places, package, below.split('.').first)) {
      fault->replacement = name.empty() ? "" : working_import(module, name);
      return fault;
    }
  }
  return name.empty() || name == "*" ? std::nullopt : judge_member(files, places, module, name);
}

}  // namespace assertcat::python
