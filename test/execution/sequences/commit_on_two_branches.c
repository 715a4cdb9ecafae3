// Commits to a different field on each branch. An abort between the two must
// not repeat the first.
// RUN: %check_sequence

#include "sequence.h"

struct scales {
  long left, gap[3], right;
};
static RSEQCC_PERCPU(struct scales, slots);

// Adds to the lighter side, and says which that was.
CRITICAL char balance(long weight) {
  struct scales *scales = &RSEQCC_LOCAL(slots);
  if (scales->left <= scales->right) {
    scales->left += weight;
    return 'l';
  }
  scales->right += weight;
  return 'r';
}

static void reset(void) { CLEAR_SLOTS(slots); }

static long contents(unsigned index) {
  const struct scales *scales = &RSEQCC_AT(slots, index);
  EXPECT(labs(scales->left - scales->right) <= 1000);
  return scales->left + scales->right;
}

static long operate(unsigned actor, unsigned operation, long value) {
  (void)operation;
  observe(actor, balance(value));
  return value;
}

static void examples(unsigned here) {
  EXPECT_EQ(balance(5), 'l');
  EXPECT_EQ(balance(3), 'r');
  EXPECT_EQ(balance(4), 'r');
  EXPECT_EQ(RSEQCC_AT(slots, here).left, 5);
  EXPECT_EQ(RSEQCC_AT(slots, here).right, 7);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 1, operate, contents});
}
