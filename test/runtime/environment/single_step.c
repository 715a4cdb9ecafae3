// A debugger's step aborts every attempt, yet the function ends, having counted
// once. Neither `stepi` nor `next` goes round for ever.
//
// REQUIRES: gdb
// RUN: %cc -g %{program} -Wl,-z,now -o %t
// RUN: timeout 300 gdb -batch -nx -x %{inputs}/single_step.gdb %t 2>&1 | FileCheck %s
// CHECK: stepi got past
// CHECK: next got past
// CHECK: counted 3, with restarts
#include "../Inputs/support.h"

#include <rseqcc/detail/statistics.h>

static RSEQCC_PERCPU(long, counter);
volatile int calls_made;

CRITICAL void count(void) { RSEQCC_LOCAL(counter)++; }

__attribute__((noinline)) void stepped(void) {
  count();
  calls_made = calls_made + 1;
}

int main(void) {
  expect_backend();
  const unsigned cpu = pin_to_cpu(0);
  for (int i = 0; i < 3; ++i)
    stepped();
  // Three attempts fail at the first use, three in stepi, and some in next.
  printf("counted %ld, %s restarts\n", RSEQCC_AT(counter, cpu),
         rseqcc_detail_restarts() > 3 + 3 ? "with" : "without");
}
