// Compares the reader with the real `docker-compose config`.
#include "project/compose_config.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "project/compose/compose.h"
#include "source/yaml.h"
#include "trees/disk/disk.h"

namespace assertcat::compose {
namespace {

namespace fs = std::filesystem;
using Texts = std::map<std::string, std::string>;

// `./dev test` installs it, where it can.
std::string current_compose() {
  const char* venv = std::getenv("ASSERTCAT_VENV");  // NOLINT(concurrency-mt-unsafe)
  return fs::absolute(venv != nullptr ? venv : "build/venv") / "compose/bin/docker-compose";
}

class RandomFiles {
 public:
  explicit RandomFiles(unsigned seed) : random_(seed) {}

  Texts make() {
    const std::string declarations =
        "volumes: {data: }\nnetworks: {front: , back: }\nconfigs: {conf: {file: a.env}}\n"
        "secrets: {key: {file: a.env}}\n";
    std::string main = "include: [part/compose.yaml]\n" + declarations;
    main += "x-a: &a\n  image: a\n" + fields("  ") + "x-b: &b\n  image: b\n" + fields("  ");
    main += "services:\n";
    std::string overrides = "services:\n";
    for (int number = 0; number < 12; ++number) {
      main += fmt::format("  s{}:\n    image: i{}\n", number, pick({"", ":${SET}", ":${NONE-1}"}));
      main += pick({"", "    <<: *a\n", "    <<: [*b, *a]\n"});
      main += pick({"", "", "    extends: {file: lib/base.yaml, service: derived}\n",
                    number > 0 ? "    extends: s0\n" : ""});
      main += fields("    ");
      overrides += fmt::format("  s{}:\n    init: true\n{}", number, fields("    ", true));
    }
    return {{"compose.yaml", main},
            {"override.yaml", overrides},
            {".env", "SET=one\nEMPTY=\n" + env_file()},
            {"a.env", env_file()},
            {"a.labels", "A=top\nL=${A}${SET}\n"},
            {"lib/a.labels", "B=lib\n"},
            {"part/a.labels", "L=part\n"},
            {"lib/a.env", env_file()},
            {"lib/base.yaml", "services:\n  base:\n    image: base\n" + fields("    ") +
                                  "  derived:\n    extends: base\n" + fields("    ")},
            {"part/.env", "SET=inner\nNONE=inner\n"},
            {"part/a.env", env_file()},
            {"part/compose.yaml", "services:\n  part:\n    image: part\n" + fields("    ")}};
  }

 private:
  std::string pick(std::initializer_list<std::string> choices) {
    return *(choices.begin() + random_() % choices.size());
  }

  std::string word(int depth = 0) {
    const std::string name = pick({"SET", "EMPTY", "NONE", "A", "B"});
    if (depth < 3 && random_() % 3 == 0) {
      const std::string sign = pick({":-", "-", ":+", "+"});
      return "${" + name + sign + word(depth + 1) + "}";
    }
    return pick({"x", "é-y", "$$" + name, "$" + name + ".", "${" + name + "}", "${SET:?no}"});
  }

  std::string env_file() {
    std::string text;
    for (const char* name : {"A", "B", "C"}) {
      text += pick({"", "", "export ", "# note\n", "\n  "}) + name;
      text += pick({"=", "=", " = ", ": "});
      const std::string value = word();
      text += pick({value, value + " # note", value + "#x", "'" + value + "' # note",
                    '"' + value + R"(\t\$SET\\")", "\"two\nlines\"", ""});
      text += pick({"\n", "\r\n"});
    }
    return text;
  }

  // No value comes twice: against its specification, Compose then keeps the one in between.
  std::string pairs() {
    const std::string value = word() + '-' + std::to_string(++serial_);
    return pick({"{A: '" + value + "', N: 1.50}", "['B=" + value + "=', SET, NONE]",
                 "{C: , T: True, O: 010}", "[E=, 'A=" + value + "']"});
  }

  std::string command() {
    return pick({"[]", "''", "[a, 'b " + word() + "']", R"(sh -c 'a "b" \c' "d \" e" f\ g '')",
                 "run $SET && more", "run 2>log"});
  }

  std::string fields(const std::string& indent, bool may_reset = false) {
    const std::vector<std::pair<std::string, std::string>> all = {
        {"user", "'u" + word() + "'"},
        {"working_dir", "'/w" + word() + "'"},
        {"hostname", "'h" + word() + "'"},
        {"platform", "linux/amd64"},
        {"pull_policy", pick({"never", "always"})},
        {"command", command()},
        {"entrypoint", command()},
        {"environment", pairs()},
        {"labels", pairs()},
        {"env_file", pick({"a.env", "[./a.env, {path: gone.env, required: false}]"})},
        {"label_file", pick({"a.labels", "[a.labels]"})},
        {"build", pick({"..", "{context: ./x/, target: t, args: " + pairs() + "}",
                        "{context: ., tags: [t, u" + pick({"1", "2"}) + "]}",
                        "{context: ., dockerfile: D, additional_contexts: {l: ../l}}"})},
        {"volumes", pick({"[./a:/a:ro, data:/b]", "[/anonymous, '../${SET}/:/b/', /abs:/c]",
                          "[{type: bind, source: x, target: /a, read_only: true}]"})},
        {"tmpfs", pick({"/t", "['/u:size=1m']"})},
        {"configs", pick({"[conf]", "[{source: conf, target: /etc/conf}]"})},
        {"secrets", pick({"[key]", "[{source: key, target: other}]"})},
        {"networks",
         pick({"[front]", "{back: {aliases: [x]}}", "{back: {aliases: [z]}, front: }"})},
        {"logging", pick({"{driver: none}", "{driver: local}"})},
        {"profiles", pick({"[p]", "[q]"})}};
    std::string text;
    for (const auto& [key, value] : all) {
      if (random_() % 3 != 0) continue;
      const std::string tag = may_reset ? pick({"", "", "", "!reset ", "!override "}) : "";
      text += fmt::format("{}{}: {}{}\n", indent, key, tag, value);
    }
    return text;
  }

  std::mt19937 random_;
  int serial_ = 0;
};

class ComposeConfig : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    folder_ = fs::canonical(root_) / "project";
  }
  void TearDown() override {
    if (!HasFailure()) fs::remove_all(root_);
  }

  // Gives our reading, and leaves what `program` makes of the files in `output_`.
  System read_both(const Texts& texts, const std::string& program, const std::string& options) {
    for (const auto& [name, text] : texts) {
      fs::create_directories((folder_ / name).parent_path());
      std::ofstream(folder_ / name) << text;
    }
    std::vector<std::string> paths = {folder_ / "compose.yaml"};
    if (texts.contains("override.yaml")) paths.push_back(folder_ / "override.yaml");
    std::string command = "env -i " + program;
    for (const std::string& path : paths) command += " -f " + path;
    command += fmt::format(" {0} >{1}/out 2>{1}/err", options, root_);
    // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe)
    EXPECT_EQ(std::system(command.c_str()), 0) << std::ifstream(root_ + "/err").rdbuf();
    output_ = (std::ostringstream() << std::ifstream(root_ + "/out").rdbuf()).str();
    const System system = read(Disk(), paths);
    for (const Fault& fault : system.faults) ADD_FAILURE() << fault.cause;
    return system;
  }

  void expect_agreement(const Texts& texts) {
    const json ours =
        comparable(read_both(texts, current_compose(), "--profile '*' config --format json"));
    ASSERT_FALSE(HasFailure()) << folder_;
    EXPECT_EQ(json::diff(ours, comparable_config(output_)).dump(1), "[]") << folder_;
  }

  std::string root_ = fs::temp_directory_path() / "compose-XXXXXX";
  fs::path folder_;
  std::string output_;
};

// --gtest_random_seed=N tries others.
TEST_F(ComposeConfig, AgreesOnRandomFiles) {
  if (!fs::exists(current_compose())) GTEST_SKIP() << "needs " << current_compose();
  const unsigned first = GTEST_FLAG_GET(random_seed);
  for (unsigned seed = first; seed < first + 10 && !HasFailure(); ++seed)
    expect_agreement(RandomFiles(seed).make());
}

TEST_F(ComposeConfig, AgreesOnLooseYaml) {
  if (!fs::exists(current_compose())) GTEST_SKIP() << "needs " << current_compose();
  expect_agreement({{"compose.yaml", R"(name: shop
services:
  a:
    image: ${COMPOSE_PROJECT_NAME}	# after a tab
    entrypoint: [
  "é", -, "-c",
    -]#no space
    command: >
      echo "$ $1
        ${A:-{b}}"
---
services:
  a: {user: "1"}#either
)"}});
}

TEST_F(ComposeConfig, AgreesOnServicesFromSeveralFiles) {
  if (!fs::exists(current_compose())) GTEST_SKIP() << "needs " << current_compose();
  expect_agreement({{"one.yaml", "services: {a: {image: one, env_file: [a.env, b.env]}}"},
                    {"two.yaml", "services: {a: {image: two, user: two}}"},
                    {"a.env", "A=a"},
                    {"b.env", "A=b"},
                    {"lib/base.yaml", "services: {base: {build: {dockerfile: D}}}"},
                    {"compose.yaml", R"(include: [one.yaml, {path: two.yaml, env_file: /dev/null}]
services:
  a: {hostname: own}
  b: {extends: a, env_file: [a.env, /dev/null]}
  c: {extends: {file: lib/base.yaml, service: base}}
  d: {build: {context: ., additional_contexts: {c: "service:c", i: "docker-image://i:1"}}}
)"}});
}

TEST_F(ComposeConfig, AgreesOnOddValues) {
  if (!fs::exists(current_compose())) GTEST_SKIP() << "needs " << current_compose();
  expect_agreement({{"a.env", "A\vB=1\nC\f=\v2\n\u00a0D\u00a0=\u00a03\u00a0\n\u00a0# a note\n"},
                    {"compose.yaml", R"(name: _My.Shop
x-name: &name NAME
services:
  a:
    image: ${COMPOSE_PROJECT_NAME}
    user: ${OWNER:-}
    working_dir: ""
    env_file: a.env
    environment:
      *name: ${OPEN:-a{b}
    command: printf "a\nb" c\td '\n'
)"}});
}

TEST_F(ComposeConfig, AgreesWithVersionOneOnWhatThatHas) {
  const System system = read_both({{".env", "SET=one\nEMPTY=\nQUOTED=\"a b\" # note\n"},
                                   {"a.env", "FROM_FILE=1\nA=loses\n"},
                                   {"compose.yaml", R"(x-a: &a {image: "i:${SET}", env_file: a.env}
services:
  base: {<<: *a, environment: [A=$SET, "B=${EMPTY:-b}${EMPTY-c}", SET]}
  s: {extends: {service: base}, environment: {C: "${QUOTED}${NONE}"}}
)"},
                                   {"override.yaml", "services: {s: {environment: [B=new]}}"}},
                                  "/usr/bin/docker-compose", "config");
  const json theirs = yaml::to_json(yaml::parse(output_).documents.at(0))["services"];
  ASSERT_EQ(system.services.size(), 2);
  for (const Service& service : system.services) {
    EXPECT_EQ(comparable(service.image), theirs[service.name]["image"]);
    EXPECT_EQ(comparable(service.environment), theirs[service.name]["environment"]);
  }
}

}  // namespace
}  // namespace assertcat::compose
