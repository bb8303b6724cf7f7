// What Compose cannot confirm: places, faults and limits. compose_config_test.cpp has the rest.
#include "project/compose/compose.h"

#include <gmock/gmock.h>

#include "trees/memory_file_system.h"

namespace assertcat::compose {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

System system_of(const std::map<std::string, std::string>& texts) {
  MemoryFileSystem files;
  for (const auto& [name, text] : texts) files.add_file("/p/" + name, text);
  return read(files, {{std::string("/p/compose.yaml")}});
}

std::string faults_of(const std::map<std::string, std::string>& texts) {
  std::string all;
  for (const Fault& fault : system_of(texts).faults)
    all += to_string(fault.location) + ": " + fault.cause + '\n';
  return all;
}

TEST(Compose, AValueLiesWhereItIsWritten) {
  const System system =
      system_of({{"compose.yaml",
                  "x-a: &a\n  user: me\nservices:\n  s:\n    <<: *a\n    env_file: s.env\n"
                  "    extends: {file: lib/base.yaml, service: b}\n"},
                 {"s.env", "# note\nA='two\nlines'\nB=1\n"},
                 {"lib/base.yaml", "services:\n  b:\n    image: i\n"}});
  const Service& service = system.services.at(0);
  EXPECT_EQ(to_string(service.user.value_or(Value()).location), "/p/compose.yaml:2:9");
  EXPECT_EQ(to_string(service.image.value_or(Value()).location), "/p/lib/base.yaml:3:12");
  EXPECT_EQ(to_string(service.environment.at("B").value_or(Value()).location), "/p/s.env:4:1");
}

TEST(Compose, ListsEachUseOfAnUnsetVariable) {
  const System system = system_of(
      {{"compose.yaml",
        "x-unused: $UNUSED\nx-a: &a\n  command: |\n    echo $$HOME ${SET} ${B:-b} ${C:+$D}\n"
        "    echo $HOME\nservices:\n  s: *a\n  t: {}\n  u: {image: '${TAG:?}'}\n"},
       {".env", "SET=\n"}});
  std::vector<std::string> uses;
  uses.reserve(system.unset_variables.size());
  for (const UnsetVariable& use : system.unset_variables)
    uses.push_back(use.name + (use.is_required ? "!" : " ") + to_string(use.location));
  EXPECT_THAT(uses, ElementsAre("HOME /p/compose.yaml:5:10", "TAG!/p/compose.yaml:9:15"));
  EXPECT_TRUE(system.services.at(2).image.value_or(Value()).lacks_variable);
}

TEST(Compose, RefusesCycles) {
  EXPECT_THAT(faults_of({{"compose.yaml", "services:\n  a: {extends: b}\n  b: {extends: a}\n"}}),
              HasSubstr("compose.yaml:2:7: this `extends` leads back to itself"));
  EXPECT_THAT(
      faults_of({{"compose.yaml", "include: [b.yaml]"}, {"b.yaml", "include: [./compose.yaml]"}}),
      HasSubstr("b.yaml:1:11: this `include` leads back to itself"));
}

TEST(Compose, GoesOnWithoutAMissingFile) {
  const System system = system_of({{"compose.yaml", "services:\n  a: {env_file: gone.env}\n"}});
  EXPECT_EQ(system.services.size(), 1);
  EXPECT_EQ(system.faults.at(0).type, Fault::Type::kMissingFile);
}

TEST(Compose, RefusesWhatGrowsPastALimit) {
  std::string doubling = "A=xx\n";
  std::map<std::string, std::string> diamonds = {{"compose.yaml", "include: [0.yaml]"}};
  for (int level = 0; level < 30; ++level) {
    doubling += "A=$A$A\n";
    const std::string next = std::to_string(level + 1) + ".yaml,";
    diamonds[std::to_string(level) + ".yaml"] = ("include: [" + next).append(next) + "]";
  }
  EXPECT_THAT(faults_of({{"compose.yaml", ""}, {".env", doubling}}), HasSubstr("limit of 64 MiB"));
  EXPECT_THAT(faults_of(diamonds), HasSubstr("limit of 1,000"));
}

TEST(Compose, IsToldFromOtherYaml) {
  EXPECT_TRUE(is_compose_file("docker-compose-3.yml", "version: '3'\nservices:\n\tbroken"));
  EXPECT_TRUE(is_compose_file("compose.yaml", "include:\n  - a.yaml\n"));
  EXPECT_TRUE(is_compose_file("stack.yaml", "services:\n\n  # db\n  db:\n    image: a\n"));
  EXPECT_FALSE(is_compose_file(".gitlab-ci.yml", "image: a\nservices:\n  - docker:dind\n"));
  EXPECT_FALSE(is_compose_file("compose.yml", "jobs:\n  a:\n    services:\n      b: {image: c}\n"));
  EXPECT_FALSE(is_compose_file("compose.md", "services:\n  db:\n    image: a\n"));
}

}  // namespace
}  // namespace assertcat::compose
