// Loops, switch, goto and early returns inside a sequence.
// RUN: %check_c

#include "scenario.h"

struct link {
  const struct link *next;
  int weight;
};

struct slot {
  long total, spare;
  int keys[6];
  const struct link *links;
};
static RSEQCC_PERCPU(struct slot, slots);

// The commit is written inside the loop, but leaves it.
CRITICAL int claim_free_key(int key) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  for (int i = 0; i < 6; ++i)
    if (slot->keys[i] == 0) {
      slot->keys[i] = key;
      return i;
    }
  return -1;
}

CRITICAL int count_equal_pairs(void) {
  const int *keys = RSEQCC_LOCAL(slots).keys;
  int pairs = 0;
  for (int i = 0; i < 6; ++i) {
    if (keys[i] == 0)
      continue;
    for (int j = 0; j < i; ++j)
      pairs += keys[i] == keys[j];
  }
  return pairs;
}

CRITICAL void add_weights(void) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  long sum = 0;
  for (const struct link *link = slot->links; link; link = link->next)
    sum += link->weight;
  slot->total += sum;
}

// The two variables swap on every turn, which needs a parallel copy.
CRITICAL long fibonacci_steps(unsigned turns) {
  long older = 0;
  long newer = RSEQCC_LOCAL(slots).total;
  do {
    const long sum = older + newer;
    older = newer;
    newer = sum;
  } while (--turns);
  RSEQCC_LOCAL(slots).total = newer;
  return older;
}

CRITICAL bool apply(int code, long operand) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  switch (code) {
  case 0:
    slot->total = operand;
    break;
  case 1:
    operand = -operand;
    __attribute__((fallthrough));
  case 2:
    slot->total += operand;
    break;
  case 3:
    slot->spare = slot->total * operand;
    break;
  case -100000:
    slot->total = slot->spare;
    break;
  default:
    return false;
  }
  return true;
}

// An optimiser would turn this switch into a table.
CRITICAL void replace_by_prime(void) {
  long *total = &RSEQCC_LOCAL(slots).total;
  long prime = 0;
  switch (*total) {
  case 0:
    prime = 2;
    break;
  case 1:
    prime = 3;
    break;
  case 2:
    prime = 5;
    break;
  case 3:
    prime = 7;
    break;
  case 4:
    prime = 11;
    break;
  case 5:
    prime = 13;
    break;
  }
  *total = prime;
}

CRITICAL int collatz(void) {
  long value = RSEQCC_LOCAL(slots).total;
  int steps = 0;
  if (value <= 0 || RSEQCC_LOCAL(slots).spare < 0)
    goto done;
again:
  value = value % 2 ? 3 * value + 1 : value / 2;
  ++steps;
  if (value != 1)
    goto again;
  RSEQCC_LOCAL(slots).total = steps;
done:
  return steps;
}

static void scenario(void) {
  CLEAR_SLOTS(slots);
  struct slot *slot = &RSEQCC_AT(slots, here);
  for (int i = 0; i < 7; ++i)
    EXPECT_EQ(claim_free_key(i % 2 + 1), i < 6 ? i : -1);
  slot->keys[0] = 0;
  EXPECT_EQ(count_equal_pairs(), 4);

  static const struct link links[] = {{&links[1], 7}, {NULL, -4}};
  add_weights();
  slot->links = links;
  add_weights();
  EXPECT_EQ(slot->total, 3);
  EXPECT_EQ(fibonacci_steps(OPAQUE(5U)), 15);
  EXPECT_EQ(slot->total, 24);

  static const int codes[] = {0, 2, 2, 1, 3, 4, -100000};
  for (unsigned i = 0; i < COUNT_OF(codes); ++i)
    EXPECT_EQ(apply(OPAQUE(codes[i]), 3), codes[i] != 4);
  EXPECT_EQ(slot->total, 18);
  EXPECT(apply(0, 2));
  replace_by_prime();
  replace_by_prime();
  EXPECT_EQ(collatz(), 9);
  replace_by_prime();
  EXPECT_EQ(collatz(), 0);
}

int main(void) { check_scenario(scenario); }
