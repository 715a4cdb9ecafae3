// Faults inside a sequence, or with an argument spins in one for a profiler.
#include "check.h"

static RSEQCC_PERCPU(long, totals);

__attribute__((rseq_critical, noinline)) void add_all(const long *values,
                                                      long count) {
  long total = RSEQCC_LOCAL(totals);
  for (long i = 0; i < count; ++i)
    total = total * 3 + values[i];
  RSEQCC_LOCAL(totals) = total;
}

static volatile long calls;

__attribute__((noinline)) void caller(const long *values, long count) {
  add_all(values, count);
  calls = calls + 1;
}

int main(int argc, char **argv) {
  static long values[1000];
  expect_backend();
  const long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  for (long i = 0; i < rounds; ++i)
    caller(values, COUNT_OF(values));
  if (argc == 1)
    caller(NULL, 1);
  return 0;
}
