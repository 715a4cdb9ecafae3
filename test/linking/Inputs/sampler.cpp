// Prints the addresses that a timer's signal interrupts, as a profiler would.
#include "check.h"

#include <rseqcc/rseqcc.hpp>
#include <rseqcc/testing.h>

#include <sys/time.h>

namespace shop {
struct Till {
  [[rseq::critical, gnu::noinline]] void ring(long rounds) {
    unsigned long total = totals.local();
    for (long i = 0; i < rounds; ++i)
      total = total * total + 1;
    totals.local() = total;
  }
  rseqcc::percpu<unsigned long> totals;
} till;
} // namespace shop

static unsigned long samples[20];
static volatile size_t taken;

static void sample(int /*number*/, siginfo_t * /*info*/, void *context) {
  if (taken == COUNT_OF(samples))
    return;
  samples[taken] =
      static_cast<ucontext_t *>(context)->uc_mcontext.RSEQCC_DETAIL_PC;
  taken = taken + 1;
}

int main() {
  expect_backend();
  struct sigaction action = {};
  action.sa_sigaction = sample;
  action.sa_flags = SA_SIGINFO;
  EXPECT_EQ(sigaction(SIGPROF, &action, nullptr), 0);
  const itimerval often = {{0, 1000}, {0, 1000}};
  EXPECT_EQ(setitimer(ITIMER_PROF, &often, nullptr), 0);
  while (taken < COUNT_OF(samples))
    shop::till.ring(1000);
  for (const unsigned long address : samples)
    printf("%#lx\n", address);
}
