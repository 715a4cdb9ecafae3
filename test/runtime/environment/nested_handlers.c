// In the locked backend, a handler that interrupts its own thread's body runs
// on the spare index. If that too is interrupted, by a fault, there is no index
// left, and the process says so.
//
// RUN: %cc %{program} -o %t && %{locked} %t 1
// RUN: not --crash %{locked} %t 2 2>&1 | FileCheck %s
// CHECK: rseqcc: a critical function was called from the handler of a fault inside another
#include "../Inputs/support.h"

#include <sys/mman.h>

static RSEQCC_PERCPU(long, sum);
static long *page;
static long faults_wanted;

CRITICAL void add_page(void) { RSEQCC_LOCAL(sum) += 1 + *page; }

static void handle_fault(int number) {
  (void)number;
  if (--faults_wanted == 0)
    mprotect(page, 1, PROT_READ);
  add_page();
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 2);
  faults_wanted = strtol(argv[1], NULL, 10);
  expect_backend();
  const unsigned cpu = pin_to_cpu(0);
  page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const struct sigaction action = {.sa_handler = handle_fault,
                                   .sa_flags = SA_NODEFER};
  sigaction(SIGSEGV, &action, NULL);
  add_page();
  EXPECT_EQ(RSEQCC_AT(sum, cpu), 1);
  EXPECT_EQ(RSEQCC_AT(sum, rseqcc_cpu_count() - 1), 1);
}
