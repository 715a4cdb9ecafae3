// A ring with a mode byte, release commits, and a staged cache of the tail.
// RUN: %check_sequence

#include "sequence.h"

enum { CAPACITY = 4 };

struct ring {
  unsigned char closed;
  uint32_t head, cached_tail, tail;
  long items[CAPACITY];
};
static RSEQCC_PERCPU(struct ring, rings);

CRITICAL bool enqueue(long item) {
  struct ring *ring = &RSEQCC_LOCAL(rings);
  if (ring->closed)
    return false;
  const uint32_t tail = ring->tail;
  if (tail - __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE) == CAPACITY)
    return false;
  RSEQCC_STAGE(ring->items[tail & (CAPACITY - 1)], item);
  RSEQCC_COMMIT_RELEASE(ring->tail, tail + 1);
  return true;
}

CRITICAL long dequeue(void) {
  struct ring *ring = &RSEQCC_LOCAL(rings);
  const uint32_t head = ring->head;
  if (head == ring->cached_tail) {
    const uint32_t tail = __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE);
    RSEQCC_STAGE(ring->cached_tail, tail);
    if (head == tail)
      return 0;
  }
  const long item = ring->items[head & (CAPACITY - 1)];
  RSEQCC_COMMIT_RELEASE(ring->head, head + 1);
  return item;
}

// The counters start just short of wrapping round.
static void reset(void) {
  const uint32_t start = UINT32_MAX - 1;
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    RSEQCC_AT(rings, index) = (struct ring){0, start, start, start, {0}};
}

static long contents(unsigned index) {
  const struct ring *ring = &RSEQCC_AT(rings, index);
  EXPECT(ring->tail - ring->head <= CAPACITY);
  long total = 0;
  for (uint32_t i = ring->head; i != ring->tail; ++i)
    total += ring->items[i % CAPACITY];
  return total;
}

static long operate(unsigned actor, unsigned operation, long value) {
  (void)actor;
  if (operation == 0)
    return enqueue(value) ? value : 0;
  return -dequeue();
}

static void examples(unsigned here) {
  EXPECT_EQ(dequeue(), 0);
  for (long item = 1; item <= CAPACITY; ++item)
    EXPECT(enqueue(item));
  EXPECT(!enqueue(5));
  EXPECT_EQ(dequeue(), 1);
  EXPECT_EQ(RSEQCC_AT(rings, here).cached_tail, 2);
  RSEQCC_AT(rings, here).closed = 1;
  EXPECT(!enqueue(6));
  EXPECT_EQ(dequeue(), 2);
  EXPECT_EQ(contents(here), 3 + 4);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
