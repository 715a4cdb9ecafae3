// Compares and swaps only on a named CPU. The address is an argument, so the
// commit is explicit.
// RUN: %check_sequence

#include "sequence.h"

enum result { SWAPPED, DIFFERENT, WRONG_CPU };

static long words[RSEQCC_DETAIL_MAX_INDICES];
static unsigned named_cpus[2];

CRITICAL enum result swap_on(unsigned cpu, long *word, long expected,
                             long value) {
  if (rseqcc_cpu() != cpu)
    return WRONG_CPU;
  if (*word != expected)
    return DIFFERENT;
  RSEQCC_COMMIT(*word, value);
  return SWAPPED;
}

static void reset(void) {
  memset(words, 0, rseqcc_cpu_count() * sizeof(long));
  named_cpus[0] = nth_cpu(1);
  named_cpus[1] = nth_cpu(0);
}

static long contents(unsigned index) { return words[index]; }

static long operate(unsigned actor, unsigned operation, long value) {
  (void)value;
  const unsigned cpu = named_cpus[operation / 2];
  const long old = operation % 2;
  const enum result result = swap_on(cpu, &words[cpu], old, 1 - old);
  observe(actor, result);
  return result == SWAPPED ? 1 - 2 * old : 0;
}

static void examples(unsigned here) {
  EXPECT_EQ(swap_on(here + 1, &words[here], 0, 7), WRONG_CPU);
  EXPECT_EQ(swap_on(here, &words[here], 1, 8), DIFFERENT);
  EXPECT_EQ(swap_on(here, &words[here], 0, 9), SWAPPED);
  EXPECT_EQ(contents(here), 9);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 4, operate, contents});
}
