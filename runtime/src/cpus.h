// How many CPUs there can be, and which one an unregistered thread is on.
#ifndef RSEQCC_CPUS_H
#define RSEQCC_CPUS_H

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

extern _Atomic unsigned rseqcc_known_cpus; // 0 until counted
unsigned rseqcc_count_cpus(void);

// The CPU that the thread ran on lately. It may be out of range.
unsigned rseqcc_recent_cpu(void);

#pragma GCC visibility pop

// The highest possible CPU plus one. This is also the spare index.
static inline unsigned rseqcc_possible_cpus(void) {
  const unsigned known =
      atomic_load_explicit(&rseqcc_known_cpus, memory_order_relaxed);
  return known ? known : rseqcc_count_cpus();
}

#endif
