// Integer operations, at the values where a wrong width or sign shows.
// RUN: %check_c

#include "scenario.h"

// Defines a function that replaces the slot's `old` value by `expression`.
#define UPDATE(name, type, expression)                                         \
  static RSEQCC_PERCPU(type, name##_slots);                                    \
  CRITICAL void name##_update(type operand) {                                  \
    const type old = RSEQCC_LOCAL(name##_slots);                               \
    RSEQCC_LOCAL(name##_slots) = (type)(expression);                           \
  }

// Once with a constant operand, and once with a variable.
#define EXPECT_UPDATE(name, old, operand, expected)                            \
  do {                                                                         \
    RSEQCC_AT(name##_slots, here) = (old);                                     \
    name##_update(operand);                                                    \
    EXPECT_EQ(RSEQCC_AT(name##_slots, here), expected);                        \
    RSEQCC_AT(name##_slots, here) = (old);                                     \
    name##_update(OPAQUE(operand));                                            \
    EXPECT_EQ(RSEQCC_AT(name##_slots, here), expected);                        \
  } while (0)

UPDATE(multiply, int64_t, old *operand)
UPDATE(divide, int64_t, old / operand)
UPDATE(divide_unsigned, uint32_t, old / operand)
UPDATE(remainder_byte, int8_t, old % operand)
UPDATE(minimum, int16_t, old < operand ? old : operand)
UPDATE(maximum_unsigned, uint32_t, old > operand ? old : operand)
UPDATE(distance, int32_t, abs(old - operand))
UPDATE(shift_signed, int16_t, old >> operand)
UPDATE(rotate_left, uint64_t, __builtin_rotateleft64(old, operand))
UPDATE(rotate_right_byte, uint8_t, __builtin_rotateright8(old, operand))
UPDATE(ones, uint64_t, __builtin_popcountll(old ^ operand))
UPDATE(leading_zeros, uint32_t, __builtin_clz(old | operand))
UPDATE(trailing_zeros, uint64_t, __builtin_ctzll(old | operand))
UPDATE(first_set, int32_t, __builtin_ffs(old &operand))
UPDATE(swap_bytes, uint32_t, __builtin_bswap32(old + operand))

struct totals {
  int32_t sum;
  uint8_t stock;
  uint64_t product;
};
static RSEQCC_PERCPU(struct totals, totals);

CRITICAL bool checked_add(int32_t amount) {
  int32_t sum = 0;
  if (__builtin_add_overflow(RSEQCC_LOCAL(totals).sum, amount, &sum))
    return false;
  RSEQCC_LOCAL(totals).sum = sum;
  return true;
}

CRITICAL bool wrapping_subtract(uint8_t amount) {
  uint8_t *stock = &RSEQCC_LOCAL(totals).stock;
  return __builtin_sub_overflow(*stock, amount, stock);
}

CRITICAL void saturating_multiply(uint64_t factor) {
  uint64_t *product = &RSEQCC_LOCAL(totals).product;
  uint64_t result = 0;
  *product =
      __builtin_mul_overflow(*product, factor, &result) ? UINT64_MAX : result;
}

static void check_overflow(void) {
  struct totals *slot = &RSEQCC_AT(totals, here);
  *slot = (struct totals){INT32_MAX - 1, 3, 1ULL << 31};
  EXPECT(checked_add(1));
  EXPECT(!checked_add(OPAQUE(1)));
  EXPECT_EQ(slot->sum, INT32_MAX);
  EXPECT(!wrapping_subtract(3));
  EXPECT(wrapping_subtract(OPAQUE(1)));
  EXPECT_EQ(slot->stock, 255);
  saturating_multiply(1ULL << 32);
  EXPECT_EQ(slot->product, 1ULL << 63);
  saturating_multiply(OPAQUE(2));
  EXPECT_EQ(slot->product, UINT64_MAX);
}

static void scenario(void) {
  EXPECT_UPDATE(multiply, -3, 0x100000001, -0x300000003);
  EXPECT_UPDATE(divide, -0x700000000, 7, -0x100000000);
  EXPECT_UPDATE(divide, -7, 4, -1);
  EXPECT_UPDATE(divide_unsigned, UINT32_MAX, 10, 429496729);
  EXPECT_UPDATE(remainder_byte, -128, 5, -3);
  EXPECT_UPDATE(minimum, 1, -1, -1);
  EXPECT_UPDATE(maximum_unsigned, 1, 0x80000000, 0x80000000);
  EXPECT_UPDATE(distance, -5, 9, 14);
  EXPECT_UPDATE(shift_signed, -256, 4, -16);
  EXPECT_UPDATE(rotate_left, 0x8000000000000001, 68, 0x18);
  EXPECT_UPDATE(rotate_right_byte, 0x81, 1, 0xc0);
  EXPECT_UPDATE(ones, UINT64_MAX, 0x11, 62);
  EXPECT_UPDATE(leading_zeros, 0x100, 1, 23);
  EXPECT_UPDATE(trailing_zeros, 1ULL << 40, 1ULL << 63, 40);
  EXPECT_UPDATE(first_set, 0x30, 0xf, 0);
  EXPECT_UPDATE(first_set, 0x30, 0xff, 5);
  EXPECT_UPDATE(swap_bytes, 0x01020300, 4, 0x04030201);
  check_overflow();
}

int main(void) { check_scenario(scenario); }
