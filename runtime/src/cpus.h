// How many CPUs there can be, and which one an unregistered thread is on.
#ifndef RSEQCC_CPUS_H
#define RSEQCC_CPUS_H

#include "thread.h"

#include <limits.h>
#include <stdatomic.h>

#pragma GCC visibility push(hidden)

extern _Atomic unsigned rseqcc_known_cpus; // 0 until counted
unsigned rseqcc_count_cpus(void);

// The CPU that the thread ran on lately. It may be out of range.
unsigned rseqcc_recent_cpu(void);

#pragma GCC visibility pop

// The same if it is cached, and otherwise UINT_MAX.
static inline unsigned rseqcc_cached_cpu(void) {
  struct thread *self = &rseqcc_thread;
  const uint16_t uses = self->cached_cpu_uses;
  if (uses == 0)
    return UINT_MAX;
  self->cached_cpu_uses = uses - 1;
  return self->cached_cpu;
}

// The highest possible CPU plus one. This is also the spare index.
static inline unsigned rseqcc_possible_cpus(void) {
  const unsigned known =
      atomic_load_explicit(&rseqcc_known_cpus, memory_order_relaxed);
  return known ? known : rseqcc_count_cpus();
}

#endif
