#include "project/templates.h"

#include <gmock/gmock.h>

#include "support/error.h"
#include "trees/memory_file_system.h"

namespace assertcat {
namespace {

using testing::ElementsAre;
using testing::Field;

// "template/command" for each command.
std::vector<std::string> names_in(const std::vector<TestTemplate>& templates) {
  std::vector<std::string> names;
  for (const TestTemplate& folder : templates) {
    for (const TestCommand& command : folder.commands)
      names.push_back(folder.name + "/" + command.name);
  }
  return names;
}

TEST(Templates, EachPrefixNamesItsRole) {
  ASSERT_EQ(command_prefixes().size(), 7);
  EXPECT_EQ(role_of("singleton_driver_a"), Role::kSingletonDriver);
  EXPECT_EQ(role_of("finally_a"), Role::kFinally);
  EXPECT_EQ(role_of("helper_first_a"), std::nullopt);
  EXPECT_TRUE(is_driver(Role::kSerialDriver));
  EXPECT_FALSE(is_driver(Role::kAnytime));
}

TEST(Templates, TakesOneTemplateOrAFolderOfThem) {
  MemoryFileSystem files;
  files.add_file("/all/b/first_x", "");
  files.add_file("/all/a/anytime_y", "");
  files.add_file("/all/a/helper_z", "");
  files.add_file("/all/README.md", "");
  EXPECT_THAT(names_in(find_templates(files, "/all/").templates),
              ElementsAre("a/anytime_y", "b/first_x"));
  EXPECT_THAT(names_in(find_templates(files, "/all/a/.").templates), ElementsAre("a/anytime_y"));
  EXPECT_TRUE(find_templates(files, "/all").strays.empty());
  EXPECT_THROW((void)find_templates(files, "/none"), Error);
}

TEST(Templates, ThePlatformsFolderIsNeverATemplate) {
  MemoryFileSystem files;
  files.add_file("/v1/anytime_a", "");
  const Templates found = find_templates(files, "/v1");
  EXPECT_TRUE(found.templates.empty());
  EXPECT_THAT(found.strays, ElementsAre(Field(&StrayEntry::type, StrayEntry::Type::kMisplaced)));
}

TEST(Templates, ALinkedCommandKeepsBothPaths) {
  MemoryFileSystem files;
  files.add_file("/app/tool", "", 0750);
  files.add_link("/t/first_a", "../app/tool");
  files.add_link("/t/again", ".");
  const TestCommand command = find_templates(files, "/t").templates.at(0).commands.at(0);
  EXPECT_EQ(command.path, "/t/first_a");
  EXPECT_EQ(command.real_path, "/app/tool");
  EXPECT_EQ(command.status.permissions, 0750);
}

TEST(Templates, ThoseOfOneNameMerge) {
  const std::vector<TestTemplate> merged =
      merge_templates({{"b", "/1/b", {{"first_z"}}},
                       {"a", "/1/a", {{"first_y"}}},
                       {"b", "/2/b", {{"anytime_x"}, {"first_z"}}}});
  EXPECT_THAT(names_in(merged), ElementsAre("a/first_y", "b/anytime_x", "b/first_z", "b/first_z"));
}

}  // namespace
}  // namespace assertcat
