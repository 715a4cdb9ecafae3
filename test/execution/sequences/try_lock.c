// Locks the object that the slot points to, and returns it. Any CPU may unlock.
// RUN: %check_sequence

#include "sequence.h"

struct shard {
  int locked, holders;
};
static struct shard all_shards[RSEQCC_DETAIL_MAX_INDICES];
static RSEQCC_PERCPU(struct shard *, shards);
static struct shard *held[STRESS_ACTORS];

CRITICAL struct shard *try_lock(void) {
  struct shard *shard = RSEQCC_LOCAL(shards);
  if (__atomic_load_n(&shard->locked, __ATOMIC_ACQUIRE))
    return NULL;
  __atomic_store_n(&shard->locked, 1, __ATOMIC_RELAXED);
  return shard;
}

static void reset(void) {
  memset((void *)held, 0, sizeof held);
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index) {
    all_shards[index] = (struct shard){0, 0};
    RSEQCC_AT(shards, index) = &all_shards[index];
  }
}

static long contents(unsigned index) { return all_shards[index].locked; }

static void unlock(struct shard *shard) {
  __atomic_fetch_sub(&shard->holders, 1, __ATOMIC_RELAXED);
  __atomic_store_n(&shard->locked, 0, __ATOMIC_RELEASE);
}

// Releases the actor's lock. Operation 0 then tries for another.
static long operate(unsigned actor, unsigned operation, long value) {
  (void)value;
  const bool was_held = held[actor] != NULL;
  if (was_held)
    unlock(held[actor]);
  held[actor] = operation == 0 ? try_lock() : NULL;
  if (held[actor])
    EXPECT_EQ(__atomic_fetch_add(&held[actor]->holders, 1, __ATOMIC_RELAXED),
              0);
  return (held[actor] != NULL) - was_held;
}

static void examples(unsigned here) {
  EXPECT(try_lock() == &all_shards[here]);
  EXPECT(!try_lock());
  unlock(&all_shards[here]);
  EXPECT(try_lock() == &all_shards[here]);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
