// A per-CPU maximum, which a reader takes and resets.
// RUN: %check_sequence

#include "sequence.h"

static RSEQCC_PERCPU(int, maxima);

// Returns the rise.
CRITICAL int record(int sample) {
  const int old = RSEQCC_LOCAL(maxima);
  RSEQCC_LOCAL(maxima) = sample > old ? sample : old;
  return RSEQCC_LOCAL(maxima) - old;
}

CRITICAL int take(void) {
  const int maximum = RSEQCC_LOCAL(maxima);
  RSEQCC_LOCAL(maxima) = 0;
  return maximum;
}

static void reset(void) { CLEAR_SLOTS(maxima); }
static long contents(unsigned index) { return RSEQCC_AT(maxima, index); }

static long operate(unsigned actor, unsigned operation, long value) {
  (void)actor;
  return operation == 0 ? record((int)value) : -take();
}

static void examples(unsigned here) {
  EXPECT_EQ(record(5), 5);
  EXPECT_EQ(record(-9), 0);
  EXPECT_EQ(record(7), 2);
  EXPECT_EQ(take(), 7);
  EXPECT_EQ(contents(here), 0);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
