// How the run talks to the copies of this program that it mounts in containers: lists of words,
// over Unix sockets in a mounted folder. Everything throws Error.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trees/descriptor.h"

namespace assertcat::run::compose {

// In every container.
inline constexpr std::string_view kProgram = "/.assertcat/assertcat";
inline constexpr std::string_view kSharedFolder = "/.assertcat/run";
// In a service's shared folder.
inline constexpr std::string_view kControlSocket = "control";
inline constexpr std::string_view kStopFaults = "stop-faults";
// In the helper's, which is the run folder.
inline constexpr std::string_view kHelperSocket = ".containers/helper";

// What follows `assertcat in-container`. Three of them also open a connection to the run.
inline constexpr std::string_view kGateRole = "gate";
inline constexpr std::string_view kAgentRole = "agent";
inline constexpr std::string_view kHolderRole = "holder";
inline constexpr std::string_view kHelperRole = "helper";

using Words = std::vector<std::string>;

struct Packet {
  Words words;  // none once the other end is closed
  std::vector<Descriptor> descriptors;
};

// The path may be longer than a socket's address. Any user who can reach it may connect.
[[nodiscard]] Descriptor listen_at(const std::string& path);
[[nodiscard]] Descriptor connect_to(const std::string& path, int type, std::string_view action);

// Gives false if the other end is gone. At most two descriptors go along.
bool send_words(const Descriptor& socket, const Words& words,
                std::span<const int> descriptors = {});
[[nodiscard]] Packet receive_words(const Descriptor& socket);

}  // namespace assertcat::run::compose
