#include "run/backends/compose/session.h"

#include <sys/stat.h>

#include <ctime>
#include <filesystem>
#include <random>

#include <fmt/core.h>

#include "run/backends/compose/guest.h"
#include "run/backends/compose/helper.h"
#include "run/system.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat::run::compose {
namespace {

// For how long a container that a run has made before its helper runs may stand for that helper.
constexpr time_t kSecondsToStart = 60;

// By name too: an image that was committed from one of our containers passes its labels on.
json list(const Docker& docker, std::string_view what, std::string_view label) {
  const std::string filters = percent_encoded(
      json{{"label", json::array({label})}, {"name", json::array({kNamePrefix})}}.dump());
  json found = docker.call(fmt::format("GET /{}?all=1&filters={}", what, filters))
                   .require("list what runs have made");
  return found.is_object() ? found["Volumes"] : found;
}

// All at once. Another run may be removing the same leftovers.
void remove_each(const Docker& docker, std::string_view what, const json& items, const char* key) {
  std::map<std::string, Descriptor> pending;
  for (const json& item : items) {
    const std::string path = fmt::format("/{}/{}", what, text_at(item, key));
    pending[path] = docker.send("DELETE " + path + "?force=1&v=1");
  }
  for (const auto& [path, connection] : pending) {
    Reply reply = Docker::receive(connection);
    if (reply.status == 409 && what == "containers") {
      reply = docker.call("POST " + path + "/wait?condition=removed");
    }
    if (reply.is_ok() || reply.status == 404) continue;
    std::move(reply).require("remove " + path.substr(1));
  }
}

void remove_leftovers(const Docker& docker) {
  std::set<std::string> runs;
  for (const char* what : {"volumes", "networks", "containers/json"}) {
    for (const json& item : list(docker, what, kRunLabel)) {
      runs.insert(text_at(item["Labels"], kRunLabel));
    }
  }
  // Listed last, as a run starts its helper before it makes the rest.
  for (const json& container : list(docker, "containers/json", kRunLabel)) {
    const json& labels = container["Labels"];
    const bool is_starting = container["State"] == "created" &&
                             time(nullptr) - container["Created"].get<time_t>() < kSecondsToStart;
    const bool is_live =
        is_starting || container["State"] == "running" || container["State"] == "paused";
    if (is_live && text_at(labels, kTimelineLabel).empty()) runs.erase(text_at(labels, kRunLabel));
  }
  for (const std::string& run : runs) {
    try {
      remove_labelled(docker, fmt::format("{}={}", kRunLabel, run));
    } catch (const Error&) {
      continue;  // It does not hinder this run, and the next will try again.
    }
  }
}

json bind_mount(const std::string& source, std::string_view target, bool is_read_only) {
  return {{"Type", "bind"}, {"Source", source}, {"Target", target}, {"ReadOnly", is_read_only}};
}

}  // namespace

void remove_labelled(const Docker& docker, const std::string& label) {
  remove_each(docker, "containers", list(docker, "containers/json", label), "Id");
  remove_each(docker, "networks", list(docker, "networks", label), "Id");
  remove_each(docker, "volumes", list(docker, "volumes", label), "Name");
}

Session::Session(Environment environment, std::span<const std::string> files)
    : tools_(std::move(environment)), program_(std::filesystem::read_symlink("/proc/self/exe")) {
  std::random_device random;
  id_ = fmt::format("{:08x}{:04x}", random(), random() & 0xffff);
  remove_leftovers(docker());
  project_ = load_project(tools_, files);
}

Session::~Session() {
  if (socket_folder_.empty()) return;
  try {
    remove_labelled(docker(), fmt::format("{}={}", kRunLabel, id_));
    std::filesystem::remove_all(socket_folder_);
  } catch (const std::exception&) {
    return;  // The engine is gone. The next run will find what is left.
  }
}

std::string Session::create(const std::string& image, json definition) const {
  definition["Image"] = image;
  definition["Entrypoint"] = json::array({kProgram, kGuestCommand, kHelperRole});
  definition["Labels"][kRunLabel] = id_;
  definition["Labels"][kTimelineLabel] = "";
  definition["HostConfig"]["NetworkMode"] = "none";
  return docker()
      .call(fmt::format("POST /containers/create?name={}{}", kNamePrefix, id_), definition)
      .require("make a container")["Id"];
}

bool Session::image_has(const std::string& image, std::string_view path) const {
  const std::string container = "/containers/" + create(image, json::object());
  const Reply reply = docker().call(fmt::format("HEAD {}/archive?path={}", container, path));
  docker().call("DELETE " + container + "?v=1").require("remove a container");
  return reply.status != 404;
}

Descriptor Session::save_image(const std::string& image) const {
  const std::string action = "save the image " + image;
  const Descriptor stream = docker().stream("GET /images/" + image + "/get", action);
  Descriptor file = unnamed_file(tools_.environment());
  std::vector<char> block(size_t{1} << 20);
  while (const ssize_t size = checked(read(stream.get(), block.data(), block.size()), action)) {
    write_all(file, {block.data(), static_cast<size_t>(size)}, action + " in $TMPDIR");
  }
  return file;
}

void Session::start_helper(const std::string& run_folder) {
  constexpr std::string_view kAction = "start the run's helper container";
  socket_folder_ = parent_of(join_path(run_folder, kHelperSocket));
  checked(mkdir(socket_folder_.c_str(), 0700), "make the folder " + socket_folder_);
  json mounts = json::array(
      {bind_mount(program_, kProgram, true), bind_mount(run_folder, kSharedFolder, false)});
  for (const std::string& path : project_.copied_paths) {
    if (!is_missing(path)) mounts.push_back(bind_mount(path, std::string(kOriginals) + path, true));
  }
  const std::string container =
      "/containers/" +
      create(project_.containers.front().image,
             {{"User", "0:0"},
              {"WorkingDir", "/"},
              {"OpenStdin", true},
              {"StdinOnce", true},
              {"Healthcheck", {{"Test", json::array({"NONE"})}}},
              {"HostConfig",
               {{"AutoRemove", true},
                {"Mounts", mounts},
                {"PidMode", "host"},
                {"UsernsMode", "host"},
                {"SecurityOpt", json::array({"apparmor=unconfined"})},
                {"CapAdd", json::array({"NET_ADMIN", "SYS_ADMIN", "SYS_PTRACE"})}}}});
  AttachedOutput& output = helper_.emplace(
      docker().stream("POST " + container + "/attach?stream=1&stdin=1&stdout=1&stderr=1", kAction),
      /*is_terminal=*/false);
  docker().call("POST " + container + "/start").require(kAction);
  for (std::string said; said != kHelperRole;) {
    const std::optional<std::string> more = output.read_some();
    if (!more) throw Error(fmt::format("cannot {}: {}", kAction, said));
    said += *more;
  }
}

}  // namespace assertcat::run::compose
