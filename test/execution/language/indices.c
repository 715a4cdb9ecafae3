// Each way to read the index, and to reach an address with it.
// RUN: %check_c

#include "scenario.h"

#if __STDC_VERSION__ >= 202311L
#define STANDARD_SPELLING [[rseq::critical]]
#else
#define STANDARD_SPELLING __attribute__((rseq_critical))
#endif

struct shard {
  _Alignas(64) long count;
};
static struct shard shards[CPU_SETSIZE];
static int grid[2][CPU_SETSIZE][3];
static RSEQCC_PERCPU(long, counts);
static RSEQCC_PERCPU(long, counts_by_cid);

STANDARD_SPELLING static void add_by_getcpu(void) {
  ++shards[sched_getcpu()].count;
}

// The attribute on a declaration is enough.
STANDARD_SPELLING unsigned add_by_cpu(unsigned plane, unsigned column);
unsigned add_by_cpu(unsigned plane, unsigned column) {
  ++grid[plane][rseqcc_cpu()][column];
  return rseqcc_cpu();
}

static long *local_count(void) { return &RSEQCC_LOCAL(counts); }

CRITICAL bool all_agree(void) {
  const bool agree = (unsigned)sched_getcpu() == rseqcc_cpu() &&
                     local_count() == &RSEQCC_AT(counts, rseqcc_cpu());
  ++*local_count();
  return agree;
}

CRITICAL void add_to_heap_array(short *array) { ++array[2 * rseqcc_cpu() + 1]; }

CRITICAL unsigned add_by_cid(void) {
  RSEQCC_AT(counts_by_cid, rseqcc_cid()) += 5;
  return rseqcc_cid();
}

static void scenario(void) {
  CLEAR_SLOTS(counts);
  CLEAR_SLOTS(counts_by_cid);
  shards[here].count = grid[1][here][2] = 0;
  add_by_getcpu();
  EXPECT_EQ(shards[here].count, 1);
  EXPECT_EQ(add_by_cpu(OPAQUE(1), OPAQUE(2)), here);
  EXPECT_EQ(grid[1][here][2], 1);
  EXPECT(all_agree());
  EXPECT_EQ(RSEQCC_AT(counts, here), 1);

  short *array = calloc(rseqcc_cpu_count(), 2 * sizeof(short));
  EXPECT(array != NULL);
  add_to_heap_array(array);
  EXPECT_EQ(array[2 * here + 1], 1);
  free(array);

  const unsigned cid = add_by_cid();
  EXPECT(cid < rseqcc_cpu_count());
  EXPECT_EQ(RSEQCC_AT(counts_by_cid, cid), 5);
}

int main(void) { check_scenario(scenario); }
