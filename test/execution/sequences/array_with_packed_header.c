// Pushes and pops an array whose 16-bit `current` and `end` share one word.
// The element is staged and the index committed; a pop also prefetches.
// RUN: %check_sequence

#include "sequence.h"

enum { CAPACITY = 4 };

struct slab {
  union {
    uint32_t word;
    struct {
      uint16_t current, end;
    };
  };
  const char *items[CAPACITY + 1]; // Item 0 is only ever prefetched.
};
static RSEQCC_PERCPU(struct slab, slabs);

static const char arena[1001];

CRITICAL bool push(const char *item) {
  struct slab *slab = &RSEQCC_LOCAL(slabs);
  const uint32_t header = slab->word;
  const uint16_t current = (uint16_t)header;
  if (current >= header >> 16)
    return false;
  RSEQCC_STAGE(slab->items[current + 1], item);
  slab->current = (uint16_t)(current + 1);
  return true;
}

CRITICAL const char *pop(void) {
  struct slab *slab = &RSEQCC_LOCAL(slabs);
  const unsigned current = slab->current;
  if (current == 0)
    return NULL;
  const char *item = slab->items[current];
  __builtin_prefetch(slab->items[current - 1]);
  slab->current = (uint16_t)(current - 1);
  return item;
}

static void reset(void) {
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    RSEQCC_AT(slabs, index) = (struct slab){.end = CAPACITY};
}

static long contents(unsigned index) {
  const struct slab *slab = &RSEQCC_AT(slabs, index);
  EXPECT_EQ(slab->end, CAPACITY);
  long total = 0;
  for (unsigned i = 1; i <= slab->current; ++i)
    total += slab->items[i] - arena;
  return total;
}

static long operate(unsigned actor, unsigned operation, long value) {
  (void)actor;
  if (operation == 0)
    return push(arena + value) ? value : 0;
  const char *item = pop();
  return item ? arena - item : 0;
}

static void examples(unsigned here) {
  EXPECT(!pop());
  for (long value = 1; value <= CAPACITY; ++value)
    EXPECT(push(arena + value));
  EXPECT(!push(arena));
  EXPECT_EQ(pop() - arena, CAPACITY);
  EXPECT_EQ(contents(here), 1 + 2 + 3);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
