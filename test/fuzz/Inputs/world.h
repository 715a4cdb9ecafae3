// The memory that generated functions work on, and the operations that need a
// guard against undefined behaviour.
#ifndef RSEQCC_TEST_WORLD_H
#define RSEQCC_TEST_WORLD_H

#include "shorthand.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef float f32;
typedef double f64;

struct node {
  u64 x_u64;
  i32 x_i32;
  u16 x_u16;
  i8 x_i8, unused;
};

struct slot {
  _Alignas(16) u64 x_u64; // 16 aligned bytes
  i64 x_i64;
  u8 x_u8; // 8 aligned bytes
  i8 x_i8;
  u16 x_u16;
  i32 x_i32;
  i16 x_i16;
  bool x_bool;
  u32 x_u32;
  f64 x_f64;
  f32 x_f32;
  u32 low : 3;
  i32 middle : 9;
  u32 high : 20;
  u8 many_u8[8];
  i16 many_i16[8];
  u32 many_u32[8];
  i64 many_i64[8];
  struct node *node;
  char *pointer;
  u64 staged_u64[8];
  i16 staged_i16[8];
  u8 staged_u8[48];
  u8 coins[64];  // keep paths reachable in a mutated function
  u64 forbidden; // what a mutation misuses
  char gap[5000];
  u32 far; // beyond the reach of short offsets
};

// The caller's memory.
struct io {
  u64 arguments[4];
  f64 real_arguments[4];
  struct slot *slots;
  i32 table[8];
  u8 text[32];
  u64 before, during, after; // stored in each of the three parts
  u64 results[3];
  f64 real_result;
  u32 staged[8];
};

struct two {
  u32 first;
  i64 second;
};

struct three {
  u64 first, second, third;
};

static RSEQCC_PERCPU(struct slot, by_cpu);
static RSEQCC_PERCPU(struct slot, by_cid);
static struct slot array[CPU_SETSIZE];
static i64 shared;
static volatile bool never;
static char landmarks[8];

__attribute__((noinline, unused)) static void opaque(struct io *io, u64 value) {
  __asm__ volatile("");
  io->after = mix(io->after, value);
}

#define HELPER __attribute__((always_inline, unused)) static inline

#define INTEGER_HELPERS(T, is_signed)                                          \
  HELPER T divide_##T(T a, T b) {                                              \
    return b == 0 || ((is_signed) && b == (T) - 1) ? a : a / b;                \
  }                                                                            \
  HELPER T remainder_##T(T a, T b) {                                           \
    return b == 0 || ((is_signed) && b == (T) - 1) ? a : a % b;                \
  }                                                                            \
  HELPER T min_##T(T a, T b) { return __builtin_elementwise_min(a, b); }       \
  HELPER T max_##T(T a, T b) { return a > b ? a : b; }                         \
  HELPER T add_saturating_##T(T a, T b) {                                      \
    return __builtin_elementwise_add_sat(a, b);                                \
  }                                                                            \
  HELPER T subtract_or_zero_##T(T a, T b) {                                    \
    return a > b ? (u64)a - (u64)b : 0;                                        \
  }                                                                            \
  CHECKED_HELPER(add, T)                                                       \
  CHECKED_HELPER(sub, T) CHECKED_HELPER(mul, T) HELPER T truncate_##T(f64 a) { \
    const f64 limit = (f64)(1ULL << (8 * sizeof(T) - 1)) * (2 - (is_signed));  \
    return a > ((is_signed) ? -limit : -1) && a < limit ? (T)a : 1;            \
  }

#define CHECKED_HELPER(operation, T)                                           \
  HELPER T checked_##operation##_##T(T a, T b) {                               \
    T result;                                                                  \
    return __builtin_##operation##_overflow(a, b, &result) ? ~result : result; \
  }

INTEGER_HELPERS(u8, 0)
INTEGER_HELPERS(u16, 0)
INTEGER_HELPERS(u32, 0)
INTEGER_HELPERS(u64, 0)
INTEGER_HELPERS(i8, 1)
INTEGER_HELPERS(i16, 1)
INTEGER_HELPERS(i32, 1)
INTEGER_HELPERS(i64, 1)

// The sign and payload of a computed NaN are unspecified.
HELPER u64 bits_of(f64 value) {
  u64 bits;
  memcpy(&bits, &value, sizeof bits);
  return value != value ? 1 : bits;
}

#endif
