// Arithmetic, comparisons and conversions of float and double.
// RUN: %check_c

#include "scenario.h"

#include <math.h>

struct slot {
  double mean;
  float peak;
  uint64_t count;
};
static RSEQCC_PERCPU(struct slot, slots);

CRITICAL double blend(double sample, float weight) {
  double *mean = &RSEQCC_LOCAL(slots).mean;
  return *mean += (sample - *mean) / weight;
}

CRITICAL bool raise_peak(float sample) {
  if (!(fabsf(sample) > RSEQCC_LOCAL(slots).peak))
    return false;
  RSEQCC_LOCAL(slots).peak = fabsf(sample);
  return true;
}

// Clang contracts this into a multiply-add by default.
CRITICAL void decay(double keep, double sample) {
  RSEQCC_LOCAL(slots).mean = RSEQCC_LOCAL(slots).mean * keep + sample;
}

CRITICAL void negate(void) {
  RSEQCC_LOCAL(slots).mean = -RSEQCC_LOCAL(slots).mean;
}

CRITICAL void scale_count(double factor) {
  uint64_t *count = &RSEQCC_LOCAL(slots).count;
  *count = (uint64_t)((double)*count * factor);
}

CRITICAL int narrow(void) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  slot->peak = (float)slot->mean;
  return (int)slot->mean;
}

CRITICAL int compare(double other) {
  const double mean = RSEQCC_LOCAL(slots).mean;
  return (mean < other) | (mean <= other) << 1 | (mean == other) << 2 |
         (mean != other) << 3 | isunordered(mean, other) << 4;
}

static void scenario(void) {
  struct slot *slot = &RSEQCC_AT(slots, here);
  *slot = (struct slot){1, 0, 3ULL << 62};
  EXPECT(blend(OPAQUE(8.0), OPAQUE(4.0F)) == 2.75);
  EXPECT(raise_peak(OPAQUE(-1.5F)));
  EXPECT(!raise_peak(1.25F));
  EXPECT(!raise_peak(OPAQUE(NAN)));
  EXPECT(slot->peak == 1.5F);
  decay(OPAQUE(0.5), 1.375);
  negate();
  EXPECT_EQ(narrow(), -2);
  EXPECT(slot->peak == -2.75F);
  scale_count(OPAQUE(0.75));
  EXPECT_EQ(slot->count, 9ULL << 60);
  EXPECT_EQ(compare(OPAQUE(0.0)), 1 | 2 | 8);
  EXPECT_EQ(compare(-2.75), 2 | 4);
  EXPECT_EQ(compare(OPAQUE((double)NAN)), 8 | 16);
}

int main(void) { check_scenario(scenario); }
