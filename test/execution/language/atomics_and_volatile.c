// Atomic and volatile accesses, prefetches and the cycle counter.
// RUN: %check_c

#include "scenario.h"

#include <stdatomic.h>

struct slot {
  atomic_long count;
  uint16_t half;
  volatile int level;
  uint64_t stamp;
};
static RSEQCC_PERCPU(struct slot, slots);
static atomic_int step;

CRITICAL void add_step(void) {
  atomic_long *count = &RSEQCC_LOCAL(slots).count;
  atomic_store_explicit(count,
                        atomic_load_explicit(count, memory_order_relaxed) +
                            atomic_load_explicit(&step, memory_order_acquire),
                        memory_order_release);
}

CRITICAL void commit_to_atomic(void) {
  atomic_long *count = &RSEQCC_LOCAL(slots).count;
  RSEQCC_COMMIT_RELEASE(*count,
                        2 * atomic_load_explicit(count, memory_order_acquire));
}

CRITICAL uint16_t decrement_half(void) {
  uint16_t *half = &RSEQCC_LOCAL(slots).half;
  const uint16_t old = __atomic_load_n(half, __ATOMIC_ACQUIRE);
  __atomic_store_n(half, (uint16_t)(old - 1), __ATOMIC_RELAXED);
  return old;
}

CRITICAL void raise_level(const volatile int *by) {
  RSEQCC_LOCAL(slots).level += *by;
}

// A prefetch may name any address.
CRITICAL void stamp(const void *address) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  __builtin_prefetch(address);
  __builtin_prefetch(slot, 1, 0);
#ifdef __riscv // Since 6.6, Linux lets no program read the cycle counter there.
  slot->stamp = __builtin_readsteadycounter() | 1;
#else
  slot->stamp = __builtin_readcyclecounter() | 1;
#endif
}

static void scenario(void) {
  CLEAR_SLOTS(slots);
  struct slot *slot = &RSEQCC_AT(slots, here);
  step = -3;
  add_step();
  commit_to_atomic();
  EXPECT_EQ(RSEQCC_PEEK(slot->count), -6);
  EXPECT_EQ(decrement_half(), 0);
  EXPECT_EQ(decrement_half(), 0xffff);
  EXPECT_EQ(RSEQCC_PEEK(slot->half), 0xfffe);
  const volatile int by = 4;
  raise_level(&by);
  raise_level(&by);
  EXPECT_EQ(slot->level, 8);
  stamp(NULL);
  EXPECT(slot->stamp > 1);
}

int main(void) { check_scenario(scenario); }
