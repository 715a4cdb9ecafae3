// Some arm64 kernels, from 6.19 to about 7.0.13, accept a registration and then
// resume a preempted sequence instead of aborting it.
#ifndef RSEQCC_PREEMPTION_H
#define RSEQCC_PREEMPTION_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

// Whether this kernel is free of that fault. Signals must be blocked.
bool rseqcc_preemption_aborts(void);

#pragma GCC visibility pop

#endif
