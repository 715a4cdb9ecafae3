// Pops from slabs that are a run-time stride apart. It acquire-loads a lock
// byte, commits 32 bits and has four outcomes.
// RUN: %check_sequence

#include "sequence.h"

enum { CAPACITY = 4, STRIDE = 96 };
enum result { POPPED, EMPTY, LOCKED, DISABLED };

struct slab {
  unsigned char locked;
  uint32_t size, capacity;
  long items[CAPACITY];
};

struct region {
  char *base;
  size_t stride;
};

static _Alignas(struct slab) char memory[RSEQCC_DETAIL_MAX_INDICES * STRIDE];
static struct region region;

static struct slab *slab_at(const struct region *where, unsigned index) {
  return (struct slab *)(where->base + index * where->stride);
}

CRITICAL enum result pop(const struct region *where, long *item) {
  struct slab *slab = slab_at(where, rseqcc_cpu());
  if (__atomic_load_n(&slab->locked, __ATOMIC_ACQUIRE))
    return LOCKED;
  if (slab->capacity == 0)
    return DISABLED;
  const uint32_t size = slab->size;
  if (size == 0)
    return EMPTY;
  const long top = slab->items[size - 1];
  slab->size = size - 1;
  *item = top;
  return POPPED;
}

CRITICAL bool push(const struct region *where, long item) {
  struct slab *slab = slab_at(where, rseqcc_cpu());
  if (slab->size == slab->capacity)
    return false;
  RSEQCC_STAGE(slab->items[slab->size], item);
  slab->size++;
  return true;
}

CRITICAL void toggle_lock(const struct region *where) {
  slab_at(where, rseqcc_cpu())->locked ^= 1;
}

static void reset(void) {
  region = (struct region){memory, STRIDE};
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    *slab_at(&region, index) = (struct slab){.capacity = CAPACITY};
}

static long contents(unsigned index) {
  const struct slab *slab = slab_at(&region, index);
  long total = 0;
  for (uint32_t i = 0; i < slab->size; ++i)
    total += slab->items[i];
  return total;
}

static long operate(unsigned actor, unsigned operation, long value) {
  if (operation == 0)
    return push(&region, value) ? value : 0;
  long item = 0;
  if (operation == 1)
    observe(actor, pop(&region, &item));
  else
    toggle_lock(&region);
  return -item;
}

static void examples(unsigned here) {
  long item = 0;
  EXPECT_EQ(pop(&region, &item), EMPTY);
  EXPECT(push(&region, 7));
  toggle_lock(&region);
  EXPECT_EQ(pop(&region, &item), LOCKED);
  EXPECT_EQ(item, 0);
  toggle_lock(&region);
  EXPECT_EQ(pop(&region, &item), POPPED);
  EXPECT_EQ(item, 7);
  slab_at(&region, here)->capacity = 0;
  EXPECT_EQ(pop(&region, &item), DISABLED);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 3, operate, contents});
}
