// What a compiled program says of itself.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace assertcat::programs {

inline constexpr std::string_view kPlatformArchitecture = "amd64";
inline constexpr std::string_view kVoidstar = "libvoidstar.so";
inline constexpr std::string_view kSymbolsFolder = "/symbols";
inline constexpr std::string_view kSymbolTableEnding = ".sym.tsv";

struct LoadFault {
  enum class Type {
    kNoLoader,
    kNoLibrary,
    kNotSearched,  // the library is at `found_at`, where the loader does not look
    kNotCached,    // the same, and ld.so.conf names that folder
    kNoVersion,    // the library at `found_at` is too old
  };

  Type type = Type::kNoLibrary;
  std::string name;       // of the loader, the library or the version
  std::string needed_by;  // a library's path; empty for the program itself
  std::string found_at;
};

// Whether a program tells the platform of its assertions when it starts.
enum class Declares {
  kNothingAmiss,  // it does, it has none, or that cannot be known
  kNoGoCatalog,
  kPerhapsByRawCalls,  // it has no Go catalog, but calls AssertRaw
  kNoRustInit,
};

struct SdkTraces {
  bool uses_sdk = false;
  Declares declares = Declares::kNothingAmiss;
  bool has_coverage = false;
  // Of an instrumented Go program: how the names of its symbol tables end.
  std::set<std::string> symbol_tables;
  std::string build_id;
};

}  // namespace assertcat::programs
