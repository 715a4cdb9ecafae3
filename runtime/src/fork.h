// Frees, in a forked child, what the threads that did not come along held.
#ifndef RSEQCC_FORK_H
#define RSEQCC_FORK_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

// Does so now if this is a new child whose handler has not run yet, because
// another library's handler came first. Returns whether it did.
bool rseqcc_recover_from_fork(void);

#pragma GCC visibility pop

#endif
