#include "languages/bytecode/scan_file.h"

#include <fmt/core.h>

#include "languages/bytecode/reader.h"
#include "support/text.h"

namespace assertcat::bytecode {
namespace {

constexpr uint64_t kMaxFileBytes = 1024 * kMiB;
constexpr size_t kMaxNamedFaults = 10;

Observation unreadable(const SourceFile& source, std::string detail) {
  return {{.file = source.path}, Observation::Type::kUnreadable, std::move(detail)};
}

void shorten_faults(const SourceFile& source, std::vector<Observation>& observations) {
  size_t faults = 0;
  std::vector<Observation> kept;
  for (Observation& observation : observations) {
    if (observation.type != Observation::Type::kUnreadable || ++faults <= kMaxNamedFaults) {
      kept.push_back(std::move(observation));
    }
  }
  if (faults > kMaxNamedFaults) {
    kept.push_back(unreadable(source, fmt::format("{} of it cannot be read either",
                                                  counted(faults - kMaxNamedFaults, "more part"))));
  }
  observations = std::move(kept);
}

}  // namespace

Catalog scan_file(const FileSystem& files, const SourceFile& source,
                  llvm::function_ref<Catalog(std::string_view, Budget&)> scan) {
  const ErrorOr<std::string> bytes = files.read(source.real_path, kMaxFileBytes);
  if (!bytes) {
    return {
        .observations = {unreadable(source, describe_read_error(bytes.getError(), kMaxFileBytes))}};
  }
  Budget budget(bytes->size());
  try {
    Catalog catalog = scan(*bytes, budget);
    shorten_faults(source, catalog.observations);
    return catalog;
  } catch (const Unreadable& fault) {
    return {.observations = {unreadable(source, fault.what())}};
  } catch (const OverBudget& fault) {
    return {.observations = {unreadable(source, fault.what())}};
  }
}

}  // namespace assertcat::bytecode
