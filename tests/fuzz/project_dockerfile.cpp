// The parser, the shell, the plan and the ignore files, through a whole checkout's analysis. The
// input is a Dockerfile, then after a form feed the text of both ignore files.
#include <cstdint>

#include <llvm/ADT/StringRef.h>

#include "project/checkout/summary.h"
#include "trees/memory_file_system.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  const std::string text(data, data + size);
  const auto [instructions, patterns] = llvm::StringRef(text).split('\f');
  MemoryFileSystem files;
  files.add_file("/src/Dockerfile.antithesis", instructions.str());
  files.add_file("/src/.dockerignore", patterns.str());
  files.add_file("/src/.gitignore", patterns.str());
  files.add_file("/src/install.sh", "#!/bin/sh\n" + patterns.str(), 0755);
  files.add_file(
      "/src/load/parallel_driver_buy.py",
      "#!/usr/bin/env python3\nfrom antithesis.assertions import *\nreachable('a', {})\n");
  files.add_link("/src/app", "load");
  const auto checkout = analyze_checkout(
      {.files = &files, .extent = Extent::kEverything, .catalog = "/src", .is_plain_folder = true},
      IfNothingFound::kScanTheFolder, Workers());
  return summarize_checkout(*checkout).images.size() + checkout->faults.size() > 0 ? 0 : -1;
}
