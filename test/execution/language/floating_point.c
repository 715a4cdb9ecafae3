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

#define ROUNDING(name, field)                                                  \
  CRITICAL double name##_of_##field(void) {                                    \
    return RSEQCC_LOCAL(slots).field = name(RSEQCC_LOCAL(slots).field);        \
  }
ROUNDING(floor, mean)
ROUNDING(ceil, mean)
ROUNDING(trunc, mean)
ROUNDING(round, mean)
ROUNDING(floorf, peak)
ROUNDING(roundf, peak)

static bool rounds(double (*rounding)(void), double from, double to) {
  RSEQCC_AT(slots, here) = (struct slot){from, (float)from, 0};
  const double result = rounding();
  return isnan(to) ? isnan(result)
                   : result == to && !signbit(result) == !signbit(to);
}

static void check_rounding(void) {
  // A number, its floor, its ceiling, and the nearest whole number.
  static const double rows[][4] = {{0, 0, 0, 0},
                                   {0x1.fffffffffffffp-2, 0, 1, 0},
                                   {2.5, 2, 3, 3},
                                   {7, 7, 7, 7},
                                   {0x1p52 - 0.5, 0x1p52 - 1, 0x1p52, 0x1p52},
                                   {1e30, 1e30, 1e30, 1e30},
                                   {INFINITY, INFINITY, INFINITY, INFINITY},
                                   {NAN, NAN, NAN, NAN}};
  for (size_t i = 0; i < COUNT_OF(rows); ++i) {
    const double *row = rows[i];
    EXPECT(rounds(floor_of_mean, row[0], row[1]));
    EXPECT(rounds(floor_of_mean, -row[0], -row[2]));
    EXPECT(rounds(ceil_of_mean, row[0], row[2]));
    EXPECT(rounds(ceil_of_mean, -row[0], -row[1]));
    EXPECT(rounds(trunc_of_mean, -row[0], -row[1]));
    EXPECT(rounds(round_of_mean, row[0], row[3]));
    EXPECT(rounds(round_of_mean, -row[0], -row[3]));
  }
  EXPECT(rounds(floorf_of_peak, -0.25, -1));
  EXPECT(rounds(roundf_of_peak, 0x1p23 - 0.5, 0x1p23));
}

static void scenario(void) {
  check_rounding();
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
