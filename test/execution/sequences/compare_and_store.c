// Compares one word, or two, with expected values and commits if they match.
// RUN: %check_sequence

#include "sequence.h"

struct words {
  long state, generation;
};
static RSEQCC_PERCPU(struct words, slots);

CRITICAL bool compare_store(long expected, long state) {
  if (RSEQCC_LOCAL(slots).state != expected)
    return false;
  RSEQCC_LOCAL(slots).state = state;
  return true;
}

CRITICAL bool compare_both_store(struct words expected, long generation) {
  struct words *slot = &RSEQCC_LOCAL(slots);
  if (slot->state != expected.state || slot->generation != expected.generation)
    return false;
  slot->generation = generation;
  return true;
}

static void reset(void) { CLEAR_SLOTS(slots); }

static long contents(unsigned index) {
  return RSEQCC_AT(slots, index).state +
         10 * RSEQCC_AT(slots, index).generation;
}

// Three operations step the state round; two flip the generation in state 1.
static long operate(unsigned actor, unsigned operation, long value) {
  (void)actor, (void)value;
  if (operation < 3) {
    const long next = (operation + 1) % 3;
    return compare_store(operation, next) ? next - operation : 0;
  }
  const long old = operation - 3;
  return compare_both_store((struct words){1, old}, 1 - old) ? 10 - 20 * old
                                                             : 0;
}

static void examples(unsigned here) {
  EXPECT_EQ(operate(0, 1, 0), 0);
  EXPECT_EQ(operate(0, 3, 0), 0);
  EXPECT_EQ(operate(0, 0, 0), 1);
  EXPECT_EQ(operate(0, 4, 0), 0);
  EXPECT_EQ(operate(0, 3, 0), 10);
  EXPECT_EQ(contents(here), 11);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 5, operate, contents});
}
