// What comes before and after a sequence runs once, whatever is aborted.
// RUN: %check_c

#include "scenario.h"

struct node {
  struct node *next;
  long uses;
};

struct slot {
  long count, limit;
  struct node *head;
};
static RSEQCC_PERCPU(struct slot, slots);
static RSEQCC_PERCPU(long, overflows);
static long calls, stores;

__attribute__((noinline)) static long counted(long value) {
  __asm__ volatile("");
  ++calls;
  return value;
}

CRITICAL long add_between_calls(long amount) {
  ++stores;
  amount = counted(amount);
  const long count = RSEQCC_LOCAL(slots).count += amount;
  ++stores;
  return counted(count);
}

CRITICAL void note_overflow(void) { ++RSEQCC_LOCAL(overflows); }

// The path without a commit goes on to another critical function.
CRITICAL void add_up_to_limit(void) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  if (slot->count >= slot->limit) {
    note_overflow();
    return;
  }
  ++slot->count;
}

// The read is moved before the commit.
CRITICAL long room_after_adding(void) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  ++slot->count;
  return slot->limit - slot->count;
}

// After an explicit commit the popped node is ordinary memory.
CRITICAL struct node *pop_and_use(void) {
  struct node *node = RSEQCC_LOCAL(slots).head;
  if (!node)
    return NULL;
  RSEQCC_COMMIT(RSEQCC_LOCAL(slots).head, node->next);
  node->next = NULL;
  node->uses = counted(node->uses + 1);
  return node;
}

// Every attempt stores at the same address of the caller's.
CRITICAL void report_then_clear(long *old) {
  *old = RSEQCC_LOCAL(slots).count;
  RSEQCC_LOCAL(slots).count = 0;
}

// The argument is live across a call and two exits carry a value, which once
// made unoptimised code retry with a wrong argument.
CRITICAL long scale_unless_large(double factor) {
  counted(0);
  const double scaled = (double)RSEQCC_LOCAL(slots).count * factor;
  if (scaled > 100)
    return counted((long)scaled);
  RSEQCC_LOCAL(slots).count = (long)scaled;
  return counted((long)(scaled + 1));
}

CRITICAL long add_recursively(long times) {
  const long count = ++RSEQCC_LOCAL(slots).count;
  return times > 1 ? add_recursively(times - 1) : count;
}

static void scenario(void) {
  struct node nodes[2] = {{&nodes[1], 0}, {NULL, 0}};
  struct slot *slot = &RSEQCC_AT(slots, here);
  *slot = (struct slot){0, 6, nodes};
  RSEQCC_AT(overflows, here) = calls = stores = 0;

  EXPECT_EQ(add_between_calls(4), 4);
  EXPECT(calls == 2 && stores == 2);
  for (unsigned i = 0; i < 3; ++i)
    add_up_to_limit();
  EXPECT(slot->count == 6 && RSEQCC_AT(overflows, here) == 1);
  EXPECT_EQ(room_after_adding(), -1);

  EXPECT(pop_and_use() == nodes && slot->head == nodes + 1);
  EXPECT(!nodes[0].next && nodes[0].uses == 1 && calls == 3);
  long old = 0;
  report_then_clear(&old);
  EXPECT_EQ(old, 7);
  EXPECT_EQ(add_recursively(OPAQUE(3)), 3);
  EXPECT_EQ(scale_unless_large(OPAQUE(50.0)), 150);
  EXPECT_EQ(scale_unless_large(OPAQUE(2.0)), 7);
  slot->head = NULL;
}

int main(void) { check_scenario(scenario); }
