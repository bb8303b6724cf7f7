#include <gmock/gmock.h>

#include "languages/cpp/cpp.h"
#include "trees/memory_file_system.h"

namespace assertcat::cpp {
namespace {

// Fails its operation of one number, counted from 0.
class FailingTree : public MemoryFileSystem {
 public:
  explicit FailingTree(int failing) : left_(failing) {
    add_file("/src/compile_commands.json",
             R"([{"directory": "/src", "file": "a.cc", "command": "c++ @a.rsp a.cc"}])");
    add_file("/src/a.rsp", "-DON -I/lib/linked");
    add_file("/src/a.cc", "#include <own.h>\n#if ON && SYSTEM\nvoid f() { CHECK(\"m\"); }\n#endif");
    add_link("/lib/linked", "real");
    add_file("/lib/real/own.h", "#include <acme/acme.h>\n#include <system.h>\n");
    add_file("/usr/include/system.h", "#define SYSTEM 1\n");
    add_file("/usr/include/acme/acme.h", "#include <antithesis_sdk.h>\n#define CHECK REACHABLE\n");
  }

  [[nodiscard]] bool has_failed() const { return left_ < 0; }

  ErrorOr<FileStatus> status(const std::string& path) const override {
    return or_fail(MemoryFileSystem::status(path));
  }
  ErrorOr<std::string> read_link(const std::string& path) const override {
    return or_fail(MemoryFileSystem::read_link(path));
  }
  ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override {
    return or_fail(MemoryFileSystem::list(path));
  }
  ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override {
    return or_fail(MemoryFileSystem::read(path, limit));
  }

 private:
  template <class T>
  ErrorOr<T> or_fail(ErrorOr<T> result) const {
    return left_-- == 0 ? std::errc::io_error : std::move(result);
  }

  mutable int left_;
};

TEST(FailedRead, IsReportedOrChangesNothing) {
  const std::vector<SourceFile> sources = {{"a.cc", "/src/a.cc"}};
  const std::vector<SourceFile> others = {{"compile_commands.json", "/src/compile_commands.json"}};
  for (int failing = 0;; ++failing) {
    const FailingTree tree(failing);
    const Catalog catalog = kLanguage.extract({tree, sources, others, "/src"}, Workers());
    const bool reported = std::ranges::count(catalog.observations, Observation::Type::kUnreadable,
                                             &Observation::type) > 0;
    EXPECT_TRUE(reported || catalog.sites.size() == 1) << "operation " << failing;
    if (tree.has_failed()) continue;
    EXPECT_FALSE(reported);
    break;
  }
}

}  // namespace
}  // namespace assertcat::cpp
