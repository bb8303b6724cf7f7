#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include "audit/compose_queries.h"
#include "audit/rules/rules.h"
#include "project/compose/shipped.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

// The words that services are given in which a host may be named.
llvm::StringSet<> words_given_in(const compose::System& system) {
  llvm::SmallVector<llvm::StringRef> words;
  const auto add = [&](llvm::StringRef text) {
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SplitString(text, parts, " \t\n\"',;=@");
    // In an address, what follows the host is a path or a database's name.
    for (llvm::StringRef part : parts) {
      if (part.contains("://")) part = part.split("://").second;
      if (part.contains(':')) words.push_back(part.split(':').first);
    }
  };
  for (const compose::Service& service : system.services) {
    for (const auto& [name, value] : service.environment) {
      if (value) add(value->text);
      if (value && contains(name, "HOST")) words.emplace_back(value->text);
    }
    for (const auto* given : {&service.entrypoint, &service.command}) {
      if (*given) std::ranges::for_each((*given)->words, add);
    }
  }
  llvm::StringSet<> set;
  set.insert(words.begin(), words.end());
  return set;
}

// A service is also found by its own name and by its aliases.
void check_other_names(const compose::System& system, Findings& findings) {
  const llvm::StringSet<> used = words_given_in(system);
  const auto check = [&](const std::string& name, const Location& location) {
    if (!contains(name, "_")) return;
    findings.push_back(
        {.place = {location},
         .message = fmt::format("{} is no valid host name: it has an underscore", in_quotes(name)),
         .help = "Use a hyphen, here and wherever the name is used.",
         .severity = Severity::kWarning});
  };
  for (const compose::Service& service : system.services) {
    if (!is_started(system, service)) continue;
    const auto is_told_of = [&](const std::optional<compose::Value>& other) {
      return other && other->text == service.name;
    };
    if (used.contains(service.name) && !is_told_of(service.hostname) &&
        !is_told_of(service.container_name)) {
      check(service.name, service.location);
    }
    for (const auto& [network, aliases] : service.networks) {
      for (const compose::Value& alias : aliases) check(alias.text, alias.location);
    }
  }
}

void compare(const Facts& facts, Findings& findings) {
  for (const compose::System& system : facts.compose_files) check_other_names(system, findings);
  for_each_service(facts, [&](const compose::System& /*system*/, const compose::Service& service) {
    const auto is_bad = [](const compose::Value* name) {
      return name != nullptr && contains(name->text, "_");
    };
    const compose::Value* host = known(service.hostname);
    const compose::Value* container = known(service.container_name);
    if (!is_bad(host) && !is_bad(container)) return;
    Finding& finding = findings.emplace_back();
    const auto correct = [&](std::string_view key, std::string name) {
      std::ranges::replace(name, '_', '-');
      finding.paste.push_back(fmt::format("{}: {}", key, name));
    };
    if (is_bad(host)) correct("hostname", host->text);
    if (is_bad(container)) correct("container_name", container->text);
    const compose::Value& name = is_bad(host) ? *host : *container;
    finding.place = {name.location};
    finding.message =
        fmt::format("{} is no valid host name: it has an underscore", in_quotes(name.text));
    finding.help = "Use a hyphen, here and wherever the name is used:";
    if (!is_bad(host)) finding.severity = Severity::kWarning;
  });
}

}  // namespace

constinit const Rule kComposeHostname = {
    .id = "compose-hostname",
    .severity = Severity::kError,
    .topic = Topic::kCompose,
    .summary = "A host name has an underscore",
    .why =
        "DNS has no underscores in host names, and on the platform other services may fail to find "
        "this one.",
    .details =
        "It is an error in `hostname`. It is a warning in `container_name`, in a network alias, "
        "and in a service's name that stands as a host in some environment or command.",
    .example_language = "yaml",
    .bad = "hostname: main_db",
    .good = "hostname: main-db",
    .compare = compare,
};

}  // namespace assertcat::audit
