#include "manifest/manifest.h"

#include <gmock/gmock.h>

#include "support/error.h"

namespace assertcat {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

// As the first release wrote it. Every later release must read it whole.
constexpr std::string_view kStored =
    R"({"condition":false,"message":"deep","id":"deep","details":{},"hit":false,"must_hit":true,)"
    R"("assert_type":"sometimes","display_type":"Sometimes","location_info":{"file":"a.py",)"
    R"("function":"f","class":"C","begin_line":3,"begin_column":5}})"
    "\n"
    R"({"condition":false,"message":"deep","id":"deep","details":{},"hit":false,"must_hit":true,)"
    R"("assert_type":"sometimes","display_type":"Sometimes","location_info":{"file":"a.py",)"
    R"("function":"f","class":"C","begin_line":3,"begin_column":5},"antithesis_guidance":)"
    R"({"id":"deep","guidance_type":"numeric","maximize":true,"hit":false}})"
    "\n";

Declaration stored_declaration() {
  return {"deep", Kind::kSometimes, {"", "a.py", 3, 5}, "f", "C", "numeric", true};
}

TEST(Manifest, ReadsAndWritesTheStoredFormat) {
  EXPECT_THAT(parse_manifest(kStored, "m"), ElementsAre(stored_declaration()));
  EXPECT_EQ(format_manifest({{stored_declaration()}}), kStored);
}

TEST(Manifest, ReadsAFileAsEditorsSaveIt) {
  std::string saved = "\xEF\xBB\xBF\r\n";
  for (const char c : kStored) saved += c == '\n' ? std::string("\r\n\r\n") : std::string(1, c);
  saved.resize(saved.size() - 4);
  EXPECT_THAT(parse_manifest(saved, "m"), ElementsAre(stored_declaration()));
}

TEST(Manifest, NamesTheLineThatIsNoRecord) {
  EXPECT_THAT([] { (void)parse_manifest(std::string(kStored) + "[1]\n", "m.json"); },
              ThrowsMessage<Error>(HasSubstr("m.json:3: not a manifest record")));
}

TEST(Manifest, DeclaresEachMessageFromItsFirstSiteThatIsNotLeftOut) {
  const std::vector<Site> sites = {
      {.location = {.line = 1}, .message = "m", .left_out = LeftOut::kTemplate},
      {.location = {.line = 2}, .message = "m"},
      {.location = {.line = 3}, .message = "m"},
  };
  EXPECT_THAT(declarations_of(sites),
              ElementsAre(Field(&Declaration::location, Field(&Location::line, 2))));
}

}  // namespace
}  // namespace assertcat
