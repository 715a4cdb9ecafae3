// A load that comes before the index is made again on every attempt, whatever
// lies between them that is not a call or a store of the author's. Closing and
// then fencing depends on that.
//
// RUN: for flags in -O0 -O2 "-O2 -ftrivial-auto-var-init=pattern" \
// RUN:     "-O2 -fsanitize=undefined -fsanitize-trap=all" \
// RUN:     "-O2 -fstack-protector-all -D_FORTIFY_SOURCE=2" "-O2 -fno-inline"; do \
// RUN:   echo "$flags"; %cc %aborting $flags %s %runtime -o %t && %t || exit 1; \
// RUN: done

#include "aborts.h"
#include "shorthand.h"

static RSEQCC_PERCPU(long, counts);
static bool closed;
static volatile int one = 1;

static int size_class(int size) {
  int result = 0;
  while (size > 0)
    size >>= 1, ++result;
  return result;
}

static bool is_closed(void) {
  return __atomic_load_n(&closed, __ATOMIC_ACQUIRE);
}

CRITICAL void add(int amount) {
  if (!closed)
    RSEQCC_LOCAL(counts) += amount;
}

CRITICAL void add_after_helpers(int size) {
  if (is_closed())
    return;
  const int amount = size_class(size);
  RSEQCC_LOCAL(counts) += amount;
}

CRITICAL void add_after_locals(int amount) {
  if (closed)
    return;
  struct {
    long words[6];
  } local = {{0}}, copy;
  local.words[4] = amount;
  copy = local;
  RSEQCC_LOCAL(counts) += copy.words[4];
}

CRITICAL void add_after_arithmetic(int divisor) {
  const int amount = !closed / divisor + (divisor - 1) * 3;
  __builtin_prefetch(&counts);
  RSEQCC_LOCAL(counts) += amount;
}

// The call is on a path that never reads the index.
CRITICAL void add_after_an_assertion(int amount) {
  if (closed)
    return;
  if (amount < 0)
    abort();
  RSEQCC_LOCAL(counts) += amount;
}

static void (*const functions[])(int) = {add, add_after_helpers,
                                         add_after_locals, add_after_arithmetic,
                                         add_after_an_assertion};

static void call(void *which) { functions[*(const unsigned *)which](one); }

static void close_counts(void *unused) {
  (void)unused;
  closed = true;
}

static bool close_at(const struct rseqcc_abort_point *point) {
  bool reached = false;
  long *count = &RSEQCC_AT(counts, nth_cpu(1));
  for (unsigned which = 0; which < COUNT_OF(functions); ++which) {
    *count = closed = false;
    const bool aborted = abort_at(point, call, close_counts, &which);
    expect_equal_at(point->function, 0, "the count", *count, !aborted);
    reached |= aborted;
  }
  return reached;
}

int main(void) {
  expect_backend();
  pin_to_cpu(1);
  add(0);
  abort_everywhere(close_at);
}
