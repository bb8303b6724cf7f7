#include "run/backends/compose/tools.h"

#include <fcntl.h>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

#include "run/backends/compose/channel.h"
#include "run/system.h"
#include "support/error.h"
#include "support/tool.h"

namespace assertcat::run::compose {
namespace {

std::string find_engine(const Environment& environment) {
  const auto host = environment.find("DOCKER_HOST");
  if (host != environment.end() && !host->second.empty()) return host->second;
  const ToolResult context = run_tool(
      {"docker", "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"}, environment);
  if (context.is_ok) return llvm::StringRef(context.output).trim().str();
  if (!context.errors.empty()) {
    throw Error("cannot find the Docker engine: " + llvm::StringRef(context.errors).trim().str());
  }
  return "unix:///var/run/docker.sock";
}

// Compose tells of its progress first, and of what went wrong last.
std::string last_lines(llvm::StringRef text) {
  constexpr size_t kLines = 3;
  const auto lines = llvm::to_vector(llvm::split(text.trim(), '\n'));
  return llvm::join(lines.end() - std::min(lines.size(), kLines), lines.end(), " ");
}

}  // namespace

Tools::Tools(Environment environment)
    : environment_(std::move(environment)), docker_(find_engine(environment_)) {
  docker_.call("GET /_ping").require("use the Docker engine at " + docker_.host());
  environment_["DOCKER_HOST"] = docker_.host();
  // The first would lead Compose elsewhere, and the second make it pull.
  environment_.erase("DOCKER_CONTEXT");
  environment_.erase("DOCKER_DEFAULT_PLATFORM");
  if (run_tool({"docker", "compose", "version"}, environment_).is_ok) {
    compose_ = {"docker", "compose"};
  } else if (llvm::sys::findProgramByName("docker-compose")) {
    compose_ = {"docker-compose"};
  } else {
    throw Error("--compose needs `docker compose` or `docker-compose`, and neither is installed");
  }
}

std::string Tools::compose(const Words& arguments, std::string_view action) const {
  Words command = compose_;
  llvm::append_range(command, arguments);
  ToolResult outcome = run_tool(command, environment_);
  if (!outcome.is_ok) {
    throw Error(fmt::format("Compose cannot {}: {}", action, last_lines(outcome.errors)));
  }
  return std::move(outcome.output);
}

Descriptor unnamed_file(const Environment& environment) {
  const auto named = environment.find("TMPDIR");
  const std::string folder =
      named != environment.end() && !named->second.empty() ? named->second : "/tmp";
  std::string path = folder + "/assertcat-XXXXXX";
  Descriptor file(checked(mkostemp(path.data(), O_CLOEXEC), "make a file in " + folder));
  unlink(path.c_str());
  return file;
}

std::string path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

}  // namespace assertcat::run::compose
