// Data indexed by cid stays exact while threads migrate and ids change hands.
// RUN: %check_sequence

#include "shorthand.h"
#include "stress.h"

static RSEQCC_PERCPU(unsigned long, counts);

CRITICAL void count(void) { ++RSEQCC_AT(counts, rseqcc_cid()); }

static void step(unsigned actor) {
  (void)actor;
  count();
}

int main(void) {
  unsigned long uncounted = stress(step, 100).steps;
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    uncounted -= RSEQCC_AT(counts, index);
  EXPECT_EQ(uncounted, 0);
}
