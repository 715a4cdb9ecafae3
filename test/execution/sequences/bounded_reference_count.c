// A bounded increment, a guarded decrement, and a reset that returns the
// surplus.
// RUN: %check_sequence

#include "sequence.h"

enum { LIMIT = 4, KEPT = 1 };

static RSEQCC_PERCPU(uint32_t, counts);

CRITICAL bool increment(void) {
  if (RSEQCC_LOCAL(counts) >= LIMIT)
    return false;
  ++RSEQCC_LOCAL(counts);
  return true;
}

CRITICAL bool decrement(void) {
  return RSEQCC_LOCAL(counts) > 0 && (RSEQCC_LOCAL(counts)--, true);
}

CRITICAL uint32_t take_surplus(uint32_t kept) {
  const uint32_t count = RSEQCC_LOCAL(counts);
  if (count <= kept)
    return 0;
  RSEQCC_LOCAL(counts) = kept;
  return count - kept;
}

static void reset(void) { CLEAR_SLOTS(counts); }

static long contents(unsigned index) {
  EXPECT(RSEQCC_AT(counts, index) <= LIMIT);
  return RSEQCC_AT(counts, index);
}

static long operate(unsigned actor, unsigned operation, long value) {
  (void)actor, (void)value;
  if (operation == 0)
    return increment();
  return -(long)(operation == 1 ? decrement() : take_surplus(KEPT));
}

static void examples(unsigned here) {
  EXPECT(!decrement());
  for (unsigned i = 0; i < LIMIT; ++i)
    EXPECT(increment());
  EXPECT(!increment());
  EXPECT(decrement());
  EXPECT_EQ(take_surplus(KEPT), LIMIT - 1 - KEPT);
  EXPECT_EQ(take_surplus(KEPT), 0);
  EXPECT_EQ(contents(here), KEPT);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 3, operate, contents});
}
