// Adds to a word, also returning the old value and the CPU.
// RUN: %check_sequence

#include "sequence.h"

static RSEQCC_PERCPU(long, words);

struct receipt {
  long old;
  unsigned cpu;
};

CRITICAL void add(long amount) { RSEQCC_LOCAL(words) += amount; }

CRITICAL struct receipt fetch_add(long amount) {
  const struct receipt receipt = {RSEQCC_LOCAL(words), rseqcc_cpu()};
  RSEQCC_LOCAL(words) = receipt.old + amount;
  return receipt;
}

static void reset(void) { CLEAR_SLOTS(words); }
static long contents(unsigned index) { return RSEQCC_AT(words, index); }

static long operate(unsigned actor, unsigned operation, long value) {
  if (operation == 0) {
    add(value);
  } else {
    const struct receipt receipt = fetch_add(value);
    observe(actor, receipt.old);
    observe(actor, receipt.cpu);
  }
  return value;
}

static void examples(unsigned here) {
  operate(0, 0, 5);
  operate(0, 1, -7);
  EXPECT_EQ(contents(here), -2);
  EXPECT_EQ(ledgers[0].observed, mix(mix(0, 5), here));
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
