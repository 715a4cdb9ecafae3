// A per-CPU sum of doubles. Quarters keep it exact.
// RUN: %check_sequence

#include "sequence.h"

static RSEQCC_PERCPU(double, sums);

CRITICAL double add(double amount) { return RSEQCC_LOCAL(sums) += amount; }

static void reset(void) { CLEAR_SLOTS(sums); }
static long contents(unsigned index) {
  return (long)(RSEQCC_AT(sums, index) * 4);
}

static long operate(unsigned actor, unsigned operation, long value) {
  (void)operation;
  observe(actor, (long)(add((double)value / 4) * 4));
  return value;
}

static void examples(unsigned here) {
  EXPECT(add(1.5) == 1.5);
  EXPECT(add(-0.25) == 1.25);
  EXPECT_EQ(contents(here), 5);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 1, operate, contents});
}
