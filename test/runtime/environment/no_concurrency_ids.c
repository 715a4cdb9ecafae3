// Before Linux 6.3 the kernel announces no mm_cid, and cid() gives the CPU.
//
// RUN: %cc %{program} -Wl,--wrap=getauxval -o %t && %{each_backend} %t
// GUEST: hotplug riscv64:
// GUEST-FLAGS: -Wl,--wrap=getauxval
#include "../Inputs/support.h"

unsigned long __real_getauxval(unsigned long type);
unsigned long __wrap_getauxval(unsigned long type) {
  enum { RSEQ_FEATURE_SIZE = 27, RSEQ_ALIGN = 28 };
  return type == RSEQ_FEATURE_SIZE || type == RSEQ_ALIGN
             ? 0
             : __real_getauxval(type);
}

static RSEQCC_PERCPU(long, counter);

CRITICAL void count(void) { RSEQCC_AT(counter, rseqcc_cid())++; }

int main(void) {
  enum { CALLS = 10000, MAY_BE_STALE = 4096 };
  expect_backend();
  for (unsigned nth = 0; nth < 4; ++nth) {
    const unsigned cpu = pin_to_cpu(nth);
    const long before = RSEQCC_AT(counter, cpu);
    for (int i = 0; i < CALLS; ++i)
      count();
    EXPECT(RSEQCC_AT(counter, cpu) - before >=
           CALLS - (backend_is_rseq() ? 0 : MAY_BE_STALE));
  }
}
