// The compose project of one timeline: the user's, with nothing that it could share with another
// timeline or with the user's own containers, and with no way out.
#pragma once

#include <map>
#include <string>

#include "run/backends/compose/helper.h"
#include "run/backends/compose/session.h"

namespace assertcat::run::compose {

// Everything throws Error.
class TimelineProject {
 public:
  // `data` is a new folder in the run folder, for all that the containers share with this machine.
  TimelineProject(const Session& session, uint64_t number, std::string data);
  TimelineProject(const TimelineProject&) = delete;
  // Removes its containers, networks and volumes.
  ~TimelineProject();

  // What the container sees as kSharedFolder.
  [[nodiscard]] std::string shared_folder(const std::string& service) const;
  // The start of the engine's paths for it.
  [[nodiscard]] std::string container_path(const std::string& service) const;
  [[nodiscard]] const NetworkNamespace& namespace_of(const Container& container) const {
    return project_.namespaces.at(container.service.network_namespace);
  }
  [[nodiscard]] static std::string holder_of(const std::string& network_namespace);

  // Has Compose make everything, and starts nothing. `additions` holds, for each service, more
  // "environment" and "volumes".
  void create(const Helper& helper, const json& additions) const;

 private:
  [[nodiscard]] json labels() const;
  [[nodiscard]] json volumes(const Helper& helper) const;
  [[nodiscard]] json define(const Container& container, const json& additions) const;
  void write_inline_files(json& config, const std::string& section) const;
  void create_in_rounds(json config) const;
  void add_networks(json& config) const;
  [[nodiscard]] json hosts_file_for(const std::string& owner) const;

  const Session& session_;
  const Project& project_;
  std::string name_;
  std::string data_;
};

[[nodiscard]] json bind_of(const std::string& source, std::string_view target, bool is_read_only);

}  // namespace assertcat::run::compose
