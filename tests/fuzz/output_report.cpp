// Any bytes, as one log: read, judged and printed in every format.
#include <cstdint>
#include <cstdlib>

#include "output/report/output.h"
#include "report/judge/assertions.h"
#include "support/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  using namespace assertcat::report;
  Tally tally(1);
  tally.add({.text = {reinterpret_cast<const char*>(data), size}});

  const Report report{{.properties = judge_assertions(tally, {.logs = {{"log"}}}, Workers())}};
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  print_json(stream, report);
  print_junit(stream, report);
  print_html(stream, report);
  print_text({stream}, report);
  if (!is_utf8(printed) || contains(printed, "\x1b")) std::abort();
  return 0;
}
