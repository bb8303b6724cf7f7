// Signals for all that descends from one process of ours. Only the kernel's lists of children are
// followed, never names, groups or sessions, so nothing else on the machine can be hit.
#pragma once

#include <sys/types.h>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat::run {

// Throws Error if /proc does not list this process's children.
void require_process_lists();

// Makes a forked copy of this program the one that outlives its parent and adopts the orphans below
// it. It takes a session, a name and a command line of its own, so that a signal for its parent's
// group, `killall assertcat` or `pkill -f` of a service's command leaves it to tidy up.
void become_subreaper(const char* name);

void stop_descendants(pid_t root);
void continue_descendants(pid_t root);
// Stops them all first, so that none sees another die and gets to tidy up.
void kill_descendants(pid_t root);

// For a subreaper: returns once it has no descendant left, living or not.
void kill_and_reap_descendants(llvm::function_ref<void(pid_t, int status)> reaped = {});

}  // namespace assertcat::run
