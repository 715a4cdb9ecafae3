// Staging a live value breaks the author's promise, which no compiler can
// check. Aborting at every instruction finds it.
//
// RUN: %cc %aborting -O2 %s %runtime -o %t
// RUN: %t | FileCheck %s
// CHECK: not a serial order: replace+

#include "sequence.h"

struct cell {
  long value, gap[3], version;
};
static RSEQCC_PERCPU(struct cell, cells);

// An abort between the two stores shows a reader the new value with the old
// version.
CRITICAL void replace(long value) {
  RSEQCC_STAGE(RSEQCC_LOCAL(cells).value, value);
  ++RSEQCC_LOCAL(cells).version;
}

CRITICAL long read_value(void) { return RSEQCC_LOCAL(cells).value; }

static void reset(void) { CLEAR_SLOTS(cells); }
static long contents(unsigned index) { return RSEQCC_AT(cells, index).version; }

static long operate(unsigned actor, unsigned operation, long value) {
  if (operation == 0)
    replace(value);
  else
    observe(actor, read_value());
  return operation == 0;
}

// Undisturbed, nothing is amiss.
static void examples(unsigned here) {
  replace(7);
  EXPECT_EQ(read_value(), 7);
  EXPECT_EQ(contents(here), 1);
}

int main(void) {
  check_examples(&(struct sequence){reset, examples, 2, operate, contents});
  EXPECT(!serial_at_every_abort());
}
