// A sequence finishes, once, even if a timer aborts every attempt.
// RUN: %check_sequence

#include "shorthand.h"

#include <rseqcc/detail/statistics.h>

#include <signal.h>
#include <sys/time.h>

static RSEQCC_PERCPU(uint64_t, states);

static uint64_t churn(uint64_t state, unsigned long turns) {
  while (turns--)
    state = mix(state, turns);
  return state;
}

CRITICAL void advance(unsigned long turns) {
  RSEQCC_LOCAL(states) = churn(RSEQCC_LOCAL(states), turns);
}

static void ignore(int number) { (void)number; }

int main(void) {
  expect_backend();
  const unsigned here = pin_to_cpu(1);
  advance(0);
  const struct sigaction action = {.sa_handler = ignore};
  EXPECT(sigaction(SIGALRM, &action, NULL) == 0);
  const struct itimerval often = {{0, 1000}, {0, 1000}};
  EXPECT(setitimer(ITIMER_REAL, &often, NULL) == 0);

  const unsigned long turns = scaled(10000000);
  const unsigned long restarts = rseqcc_detail_restarts();
  advance(turns);
  EXPECT_EQ(RSEQCC_AT(states, here), churn(0, turns));
  EXPECT(!backend_is_rseq() || rseqcc_detail_restarts() > restarts);
}
