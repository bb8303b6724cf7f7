#include "dotnet/dotnet.h"

#include <vector>

#include "bytecode/reader.h"
#include "bytecode/scan_file.h"
#include "dotnet/assembly_scan.h"
#include "dotnet/pe_file.h"
#include "support/text.h"

namespace assertcat::dotnet {
namespace {

Catalog scan_bytes(const SourceFile& source, std::string_view bytes, bytecode::Budget& budget) {
  const FileKind kind = classify(bytes);
  if (kind == FileKind::kManaged) return scan_assembly(source, bytes, budget);
  // Metadata starts with this signature, which tells a damaged assembly from a program for DOS.
  if (kind == FileKind::kCutShort || (kind == FileKind::kNotPe && contains(bytes, "BSJB"))) {
    bytecode::throw_corrupt("file's header");
  }
  return {};
}

}  // namespace

Catalog extract(const FileSystem& files, std::span<const SourceFile> sources, Shortcuts,
                const Workers& workers) {
  std::vector<Catalog> results(sources.size());
  workers.for_each("Reading .NET", sources.size(), [&](size_t item, unsigned) {
    const SourceFile& source = sources[item];
    results[item] =
        bytecode::scan_file(files, source, [&](std::string_view bytes, bytecode::Budget& budget) {
          return scan_bytes(source, bytes, budget);
        });
  });
  Catalog catalog;
  for (Catalog& result : results) catalog.append(std::move(result));
  return catalog;
}

}  // namespace assertcat::dotnet
