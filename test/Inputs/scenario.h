// Runs a scenario: a function that resets its data, calls critical functions on
// one CPU and checks exact results. Under -DABORT_EVERYWHERE it must also pass
// with an abort at each instruction of those functions.
#ifndef RSEQCC_TEST_SCENARIO_H
#define RSEQCC_TEST_SCENARIO_H

#include "shorthand.h"

#ifdef ABORT_EVERYWHERE
#include "aborts.h"
#endif

// The index of every sequence in a scenario.
static unsigned here;

#ifdef ABORT_EVERYWHERE
static void (*current_scenario)(void);

static inline void run_current_scenario(void *unused) {
  (void)unused;
  current_scenario();
}

static inline bool abort_scenario_at(const struct rseqcc_abort_point *point) {
  return abort_at(point, run_current_scenario, NULL, NULL);
}
#endif

static inline void check_scenario(void (*scenario)(void)) {
  expect_backend();
  here = pin_to_cpu(1); // Index 0 would hide a wrong stride.
  // A first use takes the cold path.
  scenario();
  scenario();
#ifdef ABORT_EVERYWHERE
  current_scenario = scenario;
  abort_everywhere(abort_scenario_at);
#endif
}

#endif
