#include "programs/sdk_traces.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace assertcat::programs {
namespace {

using namespace std::literals;
using Words = std::set<std::string_view>;

Words words_in(ElfFile& program, std::initializer_list<std::string_view> sections,
               std::initializer_list<std::string_view> words) {
  Words found;
  for (const std::string_view name : sections) {
    program.for_each_piece(program.section(name).value_or(ElfFile::Range()), [&](auto piece) {
      for (const std::string_view word : words) {
        if (contains(piece, word)) found.insert(word);
      }
    });
  }
  return found;
}

// A table's name ends in a hash of the sources.
std::set<std::string> find_symbol_tables(ElfFile& program) {
  constexpr size_t kHashDigits = 12;
  std::set<std::string> endings;
  program.for_each_piece(program.section(".rodata").value_or(ElfFile::Range()), [&](auto piece) {
    for (size_t at = kHashDigits; (at = find_bytes(piece, kSymbolTableEnding, at)) != piece.npos;
         ++at) {
      const std::string_view hash = piece.substr(at - kHashDigits, kHashDigits);
      if (llvm::all_of(hash, llvm::isHexDigit)) {
        endings.insert(std::string(hash).append(kSymbolTableEnding));
      }
    }
  });
  return endings;
}

// Go's table for stack traces names each function and file that was linked.
SdkTraces traces_in_go(ElfFile& program) {
  constexpr auto kEmits = "antithesis-sdk-go/assert.assertImpl"sv;
  constexpr auto kAlways = "antithesis-sdk-go/assert.Always"sv;
  constexpr auto kSometimes = "antithesis-sdk-go/assert.Sometimes"sv;
  constexpr auto kReachable = "antithesis-sdk-go/assert.Reachable"sv;
  constexpr auto kUnreachable = "antithesis-sdk-go/assert.Unreachable"sv;
  constexpr auto kRaw = "antithesis-sdk-go/assert.AssertRaw"sv;
  constexpr auto kCatalog = "antithesis_catalog.go\0"sv;
  constexpr auto kToolexecCatalog = "antithesis_module.go\0"sv;
  constexpr auto kCoverage = "antithesis-sdk-go/instrumentation."sv;
  // A position-independent program that the C linker made has it in the last of these.
  const auto tables = {".gopclntab"sv, ".data.rel.ro.gopclntab"sv, ".data.rel.ro"sv};
  if (words_in(program, tables, {"antithesis-sdk-go/internal."}).empty()) return {};
  const Words found = words_in(program, tables,
                               {kEmits, kAlways, kSometimes, kReachable, kUnreachable, kRaw,
                                kCatalog, kToolexecCatalog, kCoverage});
  const auto has = [&](std::string_view word) { return found.contains(word); };
  SdkTraces traces{.uses_sdk = true};
  const bool asserts =
      has(kEmits) && (has(kAlways) || has(kSometimes) || has(kReachable) || has(kUnreachable));
  if (asserts && !has(kRaw)) {
    traces.declares = Declares::kNoGoCatalog;
  } else if (asserts && !has(kCatalog) && !has(kToolexecCatalog)) {
    traces.declares = Declares::kPerhapsByRawCalls;
  }
  if (has(kCoverage)) traces.symbol_tables = find_symbol_tables(program);
  traces.has_coverage = !traces.symbol_tables.empty();
  return traces;
}

// The linker drops a function that nothing calls. But so does link-time optimization one that it
// inlines, and then the allocator's one-line functions are gone too.
bool never_calls_rust_init(ElfFile& program) {
  constexpr auto kSdk = "14antithesis_sdk"sv;
  constexpr auto kInit = "antithesis_init"sv;
  constexpr auto kEmptyShim = "__rust_no_alloc_shim_is_unstable_v2"sv;
  constexpr auto kForwarder = "__rust_dealloc"sv;
  constexpr auto kForwardedTo = "__rdl_dealloc"sv;
  const Words found =
      words_in(program, {".strtab"}, {kSdk, kInit, kEmptyShim, kForwarder, kForwardedTo});
  return found.contains(kSdk) && !found.contains(kInit) &&
         (found.contains(kEmptyShim) ||
          (found.contains(kForwarder) && found.contains(kForwardedTo)));
}

}  // namespace

SdkTraces find_sdk_traces(ElfFile& program) {
  SdkTraces traces;
  if (program.section(".go.buildinfo")) traces = traces_in_go(program);
  if (const auto sites = program.section("linkme_ANTITHESIS_CATALOG")) {
    traces.uses_sdk = true;
    if (sites->size > 0 && never_calls_rust_init(program)) traces.declares = Declares::kNoRustInit;
  }
  // Fuzzers use Clang's coverage too.
  if (program.section("__sancov_guards") &&
      !words_in(program, {".dynstr", ".rodata"}, {kVoidstar}).empty()) {
    traces.uses_sdk = traces.has_coverage = true;
    traces.build_id = program.build_id();
  }
  return traces;
}

bool has_any_constant(ElfFile& program, const std::set<std::string>& texts) {
  bool found = false;
  program.for_each_piece(program.section(".rodata").value_or(ElfFile::Range()), [&](auto piece) {
    found = found || llvm::any_of(texts, [&](const auto& text) { return contains(piece, text); });
  });
  return found;
}

}  // namespace assertcat::programs
