// Loads a shared table, indexes it by CPU, and adds to the cell found there.
// A restart must notice that the table was replaced.
// RUN: %check_sequence

#include "sequence.h"

static long cells[2][RSEQCC_DETAIL_MAX_INDICES];
static long *tables[2][RSEQCC_DETAIL_MAX_INDICES];
static long **table;

CRITICAL void add(long amount) {
  *__atomic_load_n(&table, __ATOMIC_RELAXED)[rseqcc_cpu()] += amount;
}

static void reset(void) {
  for (unsigned which = 0; which < 2; ++which)
    for (unsigned index = 0; index < rseqcc_cpu_count(); ++index) {
      cells[which][index] = 0;
      tables[which][index] = &cells[which][index];
    }
  table = tables[0];
}

static long contents(unsigned index) {
  return cells[0][index] + cells[1][index];
}

static long operate(unsigned actor, unsigned operation, long value) {
  if (operation > 0) {
    __atomic_store_n(&table, tables[operation - 1], __ATOMIC_RELAXED);
    return 0;
  }
  add(value);
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    observe(actor, RSEQCC_PEEK(cells[1][index]));
  return value;
}

static void examples(unsigned here) {
  add(3);
  table = tables[1];
  add(4);
  EXPECT_EQ(cells[0][here], 3);
  EXPECT_EQ(cells[1][here], 4);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 3, operate, contents});
}
