#pragma once

#include <span>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "cli/command.h"
#include "project/templates.h"

namespace assertcat::cli {

[[nodiscard]] audit::Rules command_rules();

// Applies the audit's rules about test commands to folders of the host, and prints the findings to
// stderr. Each folder is one template or a folder of templates, and may be relative. Interpreters
// are looked up on the host, by the PATH of `context`. Gives false if any finding is an error.
// Throws Error if a folder cannot be opened.
[[nodiscard]] bool check_host_templates(const Context& context,
                                        std::span<const std::string> folders);

// Drops from the templates of `folders` what --exclude kept from that check. Throws Error if no
// command is left.
void drop_excluded(std::vector<TestTemplate>& templates, const Context& context,
                   std::span<const std::string> folders);

}  // namespace assertcat::cli
