// print_plan DOCKERFILE CONTEXT prints a plan as JSON, with only what it calls known, for the tests
// that compare it with a real build.
#include <llvm/ADT/StringExtras.h>

#include "support/json_writer.h"
#include "trees/disk/disk.h"
#include "trees/dockerfile/plan.h"

namespace assertcat::dockerfile {
namespace {

void write_entry(JsonWriter& json, const FileTree& files, const std::string& path,
                 const Entry& entry) {
  json.attribute("exists", entry.changes.removal == nullptr);
  if (entry.is_opaque()) return;
  json.attribute("type", entry.is_folder()                  ? "folder"
                         : entry.type == FileType::kSymlink ? "link"
                                                            : "file");
  if (entry.type == FileType::kSymlink) {
    write_text(json, "text", entry.data);
    return;
  }
  if (entry.changes.mode == nullptr) {
    json.attribute("mode", files.permissions_of(entry));
    if (entry.owner != kUnknownOwner) json.attribute("owner", entry.owner);
  }
  if (entry.is_folder()) {
    json.attribute("is_complete", entry.opening.step == nullptr);
  } else if (entry.has_known_content() && entry.changes.edit == nullptr) {
    write_text(json, "text", *files.read(path, kMaxDockerfileBytes));
  }
}

void print(const Plan& plan) {
  JsonWriter json(llvm::outs());
  json.object([&] {
    json.attributeObject("files", [&] {
      for_each_entry(plan.files.root(), "/", [&](const std::string& path, const Entry& entry) {
        json.attributeObject(path, [&] { write_entry(json, plan.files, path, entry); });
      });
    });
    json.attributeObject("environment", [&] {
      for (const auto& [name, value] : plan.config.environment) {
        if (is_known(value)) write_text(json, name, value);
      }
    });
    write_text(json, "User", plan.config.user);
    write_text(json, "WorkingDir", plan.config.working_directory);
    json.attribute("Entrypoint", plan.config.entrypoint);
    json.attribute("Cmd", plan.config.command);
  });
}

}  // namespace
}  // namespace assertcat::dockerfile

int main(int argc, char** argv) {
  using namespace assertcat;
  if (argc != 3) return 2;
  const Disk disk;
  const Workers workers;
  dockerfile::Listing listing(disk, workers);
  dockerfile::Records records;
  dockerfile::Planner planner(
      listing, records, [](const auto&, const auto&) { return std::nullopt; },
      "python-a55e27ca7000/assertion_catalog.json");
  dockerfile::print(*planner.plan({argv[1], argv[2]}));
}
