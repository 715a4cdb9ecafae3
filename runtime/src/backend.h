// Chooses, once, between rseq and locks.
#ifndef RSEQCC_BACKEND_H
#define RSEQCC_BACKEND_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

// Whether the process uses rseq. The first call decides, and opens the gates.
bool rseqcc_uses_rseq(void);

// In a forked child, abandons a choice that another thread was making.
void rseqcc_backend_forget_others(void);

#pragma GCC visibility pop

#endif
