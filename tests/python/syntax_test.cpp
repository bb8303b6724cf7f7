#include <gmock/gmock.h>

#include "languages/python/program/installed.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/scopes.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

const SourceFile kFile{"a.py", "/a.py"};

std::vector<int> lines_of(const Nodes& nodes) {
  std::vector<int> lines;
  for (const Node* node : nodes) lines.push_back(node->line);
  return lines;
}

TEST(Variables, TellsOwnBindingsAndReadsFromThoseOfInnerFunctions) {
  Module module(
      kFile,
      decode_source("x = 1\ndef f():\n  global x\n  x = 2\ndef g(x):\n  x\ndef h():\n  x\nx\n"),
      Shortcuts::kOn);
  const Variables variables(module, "x", {});
  const Variable& global = *variables.in({&module});
  EXPECT_THAT(lines_of(global.bindings), testing::ElementsAre(0));
  EXPECT_THAT(lines_of(global.nested_bindings), testing::ElementsAre(3));
  EXPECT_THAT(lines_of(global.deferred_reads), testing::ElementsAre(7));
  EXPECT_THAT(lines_of(global.reads), testing::ElementsAre(8));
}

TEST(Blocks, FindsAStatementFromAnyOfItsClauses) {
  const Module module(kFile, decode_source("if a:\n  if b: c\nelif d: e\nelse: sys.exit(1)\nf\n"),
                      Shortcuts::kOn);
  EXPECT_EQ(first_clause(module, 5), 0);
  EXPECT_EQ(end_of_statement(module, 0), 7);
  EXPECT_EQ(end_of_statement(module, 1), 3);
  EXPECT_EQ(effective_kind(module, 6), LineKind::kRaise);
}

TEST(Installed, NamesThePackageAndWhatItImports) {
  EXPECT_EQ(installed_package_of("/app/.venv/lib/python3.12/site-packages/a/b.py"), "a");
  EXPECT_EQ(installed_package_of("/usr/lib/python3.11/os.py"), "os");
  EXPECT_EQ(installed_package_of("/app/lib/checks.py"), "");
  EXPECT_THAT(
      imported_packages("import a.b, c\nfrom d.e import f\nfrom .g import h\n# we import i\n"),
      testing::UnorderedElementsAre(hash_word("a"), hash_word("c"), hash_word("d")));
}

}  // namespace
}  // namespace assertcat::python
