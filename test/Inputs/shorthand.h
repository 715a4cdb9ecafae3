// Shorthand for tests that define many critical functions.
#ifndef RSEQCC_TEST_SHORTHAND_H
#define RSEQCC_TEST_SHORTHAND_H

#include "check.h"

#define CRITICAL __attribute__((rseq_critical)) static

// Zeroes every slot of an RSEQCC_PERCPU object.
#define CLEAR_SLOTS(name)                                                      \
  for (unsigned slot_ = 0; slot_ < rseqcc_cpu_count(); ++slot_)                \
  memset((void *)&RSEQCC_AT(name, slot_), 0, sizeof RSEQCC_AT(name, slot_))

// Hides a number from the optimiser, so that a sequence gets it in a register.
#define OPAQUE(number)                                                         \
  (*(volatile __typeof__(number) *)&(__typeof__(number)){number})

#endif
