// A per-CPU counter whose increment is slow enough to lose updates readily if
// anything is wrong.
#ifndef RSEQCC_TEST_RUNTIME_COUNTER_H
#define RSEQCC_TEST_RUNTIME_COUNTER_H

#include "support.h"

static RSEQCC_PERCPU(long, counter);

// Returns the index that it ran on.
CRITICAL inline unsigned count_slowly(unsigned turns) {
  const long before = RSEQCC_LOCAL(counter);
  dawdle(turns);
  RSEQCC_LOCAL(counter) = before + 1;
  return rseqcc_cpu();
}

static inline unsigned count(void) { return count_slowly(20); }

static inline long counted(void) {
  long sum = 0;
  for (unsigned i = 0; i < rseqcc_cpu_count(); ++i)
    sum += RSEQCC_PEEK(RSEQCC_AT(counter, i));
  return sum;
}

// A step for stress().
static inline void count_step(unsigned actor) {
  (void)actor;
  count();
}

#endif
