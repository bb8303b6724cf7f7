// What a compose file says once Compose has interpolated, extended, included and merged it.
//
// Paths are absolute in the tree that was read, with no "." or ".."; links in them are not
// followed. The `file` of a Location is such a path too, and the place is where the text is
// written, which may be an anchor, an env file or another compose file.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/catalog.h"

namespace assertcat::compose {

struct Value {
  std::string text;
  Location location;
  bool lacks_variable = false;  // an unset variable stands in it, so `text` is not what was meant
};

using Values = std::map<std::string, Value, std::less<>>;
// A name with no value is one that the user's shell would have to give.
using OptionalValues = std::map<std::string, std::optional<Value>, std::less<>>;

struct Words {
  std::vector<std::string> words;  // none: the image's own is taken away
  Location location;
  std::vector<std::string> written;  // with its variables: a list's items, or the one text
  bool is_list = false;
  bool lacks_program = false;  // an unset variable stands in the first word
};

struct Build {
  Location location;
  Value context;                    // a path, or a URL as written
  std::optional<Value> dockerfile;  // as written: relative to the context
  std::optional<Value> dockerfile_inline;
  std::optional<Value> target;
  OptionalValues args;
  Values additional_contexts;  // paths; a URL or "service:NAME" as written
  std::vector<Value> tags;     // more names for the image
};

struct Mount {
  enum class Type { kBind, kVolume, kTmpfs, kConfig, kSecret, kOther };

  Type type = Type::kVolume;
  // A bind mount's path, which stays as written if it starts with "~". Otherwise a name, or empty.
  std::string source;
  std::string target;
  Location location;
  bool is_read_only = false;
  bool is_relative = false;  // a bind mount's path was written relative to the compose file
  bool is_absent = false;    // and nothing is there
  bool lacks_variable = false;
  std::optional<Value> file;  // behind a config or a secret, if there is one
};

struct EnvFile {
  Value path;
  bool is_required = true;
  bool is_raw = false;
};

struct Dependency {
  Location location;
  bool is_required = true;
  bool lacks_variable = false;
};

struct Service {
  std::string name;
  Location location;
  std::optional<Value> image;
  std::optional<Build> build;
  std::optional<Words> entrypoint;
  std::optional<Words> command;
  std::optional<Value> user;
  std::optional<Value> working_dir;
  std::optional<Value> hostname;
  std::optional<Value> container_name;
  std::optional<Value> platform;
  std::optional<Value> pull_policy;
  std::optional<Value> network_mode;
  std::optional<Value> logging_driver;
  std::optional<Value> replicas;
  OptionalValues environment;  // with what `env_files` add
  std::vector<EnvFile> env_files;
  std::vector<Mount> mounts;  // volumes, tmpfs, configs and secrets
  Values labels;              // with what `label_files` add
  std::vector<EnvFile> label_files;
  std::map<std::string, Dependency> depends_on;
  std::vector<Value> links, volumes_from;  // as written: a service, and perhaps a colon and more
  std::vector<Value> profiles;             // with any, a plain `up` does not start it
  // Each that it names, with its aliases there. With none and no `network_mode`, it joins
  // "default".
  std::map<std::string, std::vector<Value>> networks;
  bool lacks_network = false;  // an unset variable stands in the name of one
};

struct Network {
  // Where each is turned on.
  std::optional<Location> internal;
  std::optional<Location> external;
};

// One of the top-level `volumes`, `configs` or `secrets`.
struct Resource {
  std::optional<Value> path;  // its `file`, or the folder that a volume's `driver_opts` bind
  bool is_relative = false;   // as that path is written
  std::optional<Location> external;
};

using Resources = std::map<std::string, Resource>;

// A use of a variable that `.env` does not set, where no default stands in.
struct UnsetVariable {
  std::string name;
  Location location;
  bool is_required = false;  // as in ${NAME:?}, so that Compose stops
  std::string service;       // whose definition holds it, if any

  auto operator<=>(const UnsetVariable&) const = default;
};

struct Fault {
  enum class Type {
    kInvalid,       // Compose refuses it too
    kProfileIsOff,  // likewise, unless whoever launches it turns on a profile, as they may
    kMissingFile,   // one that it includes, extends or takes variables from
    kNotRead,       // unreadable, remote, or past a limit of ours
  };

  Location location;
  Type type = Type::kInvalid;
  std::string cause;  // a clause
  std::string path;   // of a missing file

  auto operator<=>(const Fault&) const = default;
};

// A file that the system needs and the checkout has, but that may not reach the platform.
struct LostFile {
  enum class Cause { kOutside, kLinksOutside, kNotInConfigImage, kIgnoredByGit };

  Value path;  // located where it is needed
  Cause cause = Cause::kOutside;
};

// A compose file, with its overrides and all that it includes.
struct System {
  std::string path;                // of the first file
  std::string name;                // of the project
  std::vector<std::string> files;  // every compose file that was read
  std::vector<Value> parts;        // those that an `include` or `extends` names
  bool has_all_parts = true;       // false if one of those could not be read
  std::vector<Service> services;   // by name; none if a fault stopped the reading
  std::map<std::string, Network> networks;
  Resources volumes, configs, secrets;
  Values variables;  // from `.env`
  // Taken to be on, though `.env` leaves them off. What holds only then is not sure.
  std::set<std::string> assumed_profiles;
  std::vector<UnsetVariable> unset_variables;
  // Names with no value in an `environment`, which `.env` does not set either.
  std::vector<UnsetVariable> passed_variables;
  // Uses that would be unset without `.env`.
  std::vector<UnsetVariable> given_variables;
  std::vector<Fault> faults;
  std::vector<LostFile> lost_files;  // see lost_files.h
};

}  // namespace assertcat::compose
