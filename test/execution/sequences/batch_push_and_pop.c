// Moves as many elements as fit, in a loop, and returns how many. A pop stages
// into the caller's array.
// RUN: %check_sequence

#include "sequence.h"

enum { CAPACITY = 8, BATCH = 5 };

struct stack {
  size_t size;
  long items[CAPACITY];
};
static RSEQCC_PERCPU(struct stack, stacks);

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

CRITICAL size_t push_batch(const long *batch, size_t count) {
  struct stack *stack = &RSEQCC_LOCAL(stacks);
  const size_t size = stack->size;
  const size_t moved = smaller(count, CAPACITY - size);
  for (size_t i = 0; i < moved; ++i)
    RSEQCC_STAGE(stack->items[size + i], batch[i]);
  stack->size = size + moved;
  return moved;
}

CRITICAL size_t pop_batch(long *batch, size_t count) {
  struct stack *stack = &RSEQCC_LOCAL(stacks);
  const size_t size = stack->size;
  const size_t moved = smaller(count, size);
  for (size_t i = 0; i < moved; ++i)
    RSEQCC_STAGE(batch[i], stack->items[size - 1 - i]);
  stack->size = size - moved;
  return moved;
}

static long total(const long *items, size_t count) {
  long sum = 0;
  for (size_t i = 0; i < count; ++i)
    sum += items[i];
  return sum;
}

static void reset(void) { CLEAR_SLOTS(stacks); }

static long contents(unsigned index) {
  return total(RSEQCC_AT(stacks, index).items, RSEQCC_AT(stacks, index).size);
}

static long operate(unsigned actor, unsigned operation, long value) {
  (void)actor;
  long batch[BATCH] = {value, 2 * value, 3 * value, 5 * value, 7 * value};
  const size_t count = (size_t)value % BATCH + 1;
  return operation == 0 ? total(batch, push_batch(batch, count))
                        : -total(batch, pop_batch(batch, count));
}

static void examples(unsigned here) {
  long batch[BATCH] = {1, 2, 3, 4, 5};
  EXPECT_EQ(pop_batch(batch, BATCH), 0);
  EXPECT_EQ(push_batch(batch, BATCH), 5);
  EXPECT_EQ(push_batch(batch, BATCH), 3);
  EXPECT_EQ(pop_batch(batch, 4), 4);
  EXPECT(memcmp(batch, (long[]){3, 2, 1, 5, 5}, sizeof batch) == 0);
  EXPECT_EQ(contents(here), 1 + 2 + 3 + 4);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
