// Carves aligned blocks from a per-CPU region, and rewinds it.
// RUN: %check_sequence

#include "sequence.h"

enum { REGION = 256, ALIGN = 16 };

struct region {
  char *next, *end;
};
static RSEQCC_PERCPU(struct region, regions);
static _Alignas(ALIGN) char memory[RSEQCC_DETAIL_MAX_INDICES][REGION];

static size_t rounded(size_t size) {
  return (size + ALIGN - 1) & -(size_t)ALIGN;
}

CRITICAL char *allocate(size_t size) {
  struct region *region = &RSEQCC_LOCAL(regions);
  char *block = region->next;
  if (rounded(size) > (size_t)(region->end - block))
    return NULL;
  region->next = block + rounded(size);
  return block;
}

// Returns the number of bytes that were in use.
CRITICAL long rewind_region(void) {
  struct region *region = &RSEQCC_LOCAL(regions);
  const long used = REGION - (region->end - region->next);
  region->next = region->end - REGION;
  return used;
}

static void reset(void) {
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    RSEQCC_AT(regions, index) =
        (struct region){memory[index], memory[index] + REGION};
}

static long contents(unsigned index) {
  return RSEQCC_AT(regions, index).next - memory[index];
}

static long operate(unsigned actor, unsigned operation, long value) {
  if (operation == 1)
    return -rewind_region();
  const size_t size = (size_t)value / 8;
  const char *block = allocate(size);
  observe(actor, (long)block);
  return block ? (long)rounded(size) : 0;
}

static void examples(unsigned here) {
  EXPECT(allocate(1) == memory[here]);
  EXPECT(allocate(17) == memory[here] + 16);
  EXPECT(!allocate(REGION));
  EXPECT_EQ(rewind_region(), 48);
  EXPECT(allocate(REGION) == memory[here]);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
