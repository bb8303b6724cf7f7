#include "languages/dotnet/dotnet.h"

#include <vector>

#include "languages/bytecode/reader.h"
#include "languages/bytecode/scan_file.h"
#include "languages/dotnet/assembly_scan.h"
#include "languages/dotnet/pe_file.h"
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

Catalog extract(const Sources& sources, const Workers& workers) {
  std::vector<Catalog> results(sources.own.size());
  workers.for_each("Reading .NET", results.size(), [&](size_t item, unsigned) {
    const SourceFile& source = sources.own[item];
    results[item] = bytecode::scan_file(sources.files, source,
                                        [&](std::string_view bytes, bytecode::Budget& budget) {
                                          return scan_bytes(source, bytes, budget);
                                        });
  });
  Catalog catalog;
  for (Catalog& result : results) catalog.append(std::move(result));
  return catalog;
}

}  // namespace

const Language kLanguage{.name = "dotnet",
                         .title = ".NET",
                         .endings = ".dll .exe",
                         .form = Language::Form::kCompiled,
                         .declarer = Language::Declarer::kPlatform,
                         .spellings = Spellings(Spellings::Case::kPascal),
                         .extract = extract};

}  // namespace assertcat::dotnet
