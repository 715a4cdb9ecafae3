// What <rseqcc/testing.h> promises, from C and C++.
//
// RUN: %cc %aborting -std=c11 -O2 %s %runtime -o %t
// RUN: %t
// RUN: env RSEQCC_BACKEND=locked %t
// RUN: %cxx %aborting -x c++ -O0 %s -x none %runtime -static -o %t.static
// RUN: %t.static
//
// Without the flag there are no points.
// RUN: %cc -O2 %s %runtime -o %t.plain
// RUN: not %t.plain 2>&1 | FileCheck %s
// CHECK: failed: count > 0

#include "aborts.h"

#include <setjmp.h>

static RSEQCC_PERCPU(long, counts);
static bool closed;

__attribute__((rseq_critical)) static bool add(void) {
  long *count = &RSEQCC_LOCAL(counts);
  if (closed)
    return false;
  ++*count;
  return true;
}

static void run_add(void *added) { *(bool *)added = add(); }
static void do_nothing(void *unused) { (void)unused; }

static void close_counts(void *unused) {
  (void)unused;
  closed = true;
}

static sigjmp_buf escape;

static void on_foreign_trap(int number) { siglongjmp(escape, number); }

static void trap_elsewhere(void *unused) {
  (void)unused;
  if (sigsetjmp(escape, 1) == 0)
#ifdef __x86_64__
    __asm__ volatile("ud2");
#else
    __asm__ volatile(".4byte 0");
#endif
}

static void check_point(const struct rseqcc_abort_point *point) {
  EXPECT(strstr(point->function, "add") != NULL);
  EXPECT(offset_in_range(point) < point->range->post_commit_offset);
  const unsigned char original = *(const unsigned char *)point->instruction;
  EXPECT(!abort_at(point, do_nothing, close_counts, NULL));
  EXPECT(!abort_at(point, trap_elsewhere, close_counts, NULL));
  EXPECT(!closed);
  EXPECT_EQ(*(const unsigned char *)point->instruction, original);
}

static bool close_at(const struct rseqcc_abort_point *point) {
  check_point(point);
  long *count = &RSEQCC_AT(counts, nth_cpu(1));
  *count = 0;
  bool added = false;
  const bool aborted = abort_at(point, run_add, close_counts, &added);
  EXPECT(closed == aborted && added == !aborted && *count == added);
  closed = false;
  return aborted;
}

int main(void) {
  expect_backend();
  pin_to_cpu(1);
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_handler = on_foreign_trap;
  EXPECT(sigaction(SIGILL, &action, NULL) == 0);
  bool added = false;
  run_add(&added);

  if (backend_is_rseq()) {
    abort_everywhere(close_at);
  } else {
    size_t count = 0;
    EXPECT_EQ(
        rseqcc_abort_at(rseqcc_get_abort_points(&count), run_add, NULL, &added),
        -1);
    EXPECT_EQ(errno, ENOTSUP);
  }
  EXPECT(sigaction(SIGILL, NULL, &action) == 0);
  EXPECT(action.sa_handler == on_foreign_trap);
}
