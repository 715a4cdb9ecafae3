// percpu<T> value-initialises and destroys every slot, and is a range. None of
// this needs the plugin, or Clang.
//
// RUN: clang++ %include -std=c++17 %{program} -o %t && %t
// RUN: %if g++ %{ g++ %include -std=c++20 %{program} -o %t && %t %}
#include "check.h"

#include <rseqcc/rseqcc.hpp>

#include <numeric>

static int alive;
static int throw_at = -1;

struct tracked {
  tracked() {
    if (alive == throw_at)
      throw int(alive);
    ++alive;
  }
  ~tracked() { --alive; }
  tracked *self = this;
};

struct preset {
  int limit = 7;
};

static int constructions;
struct zero_with_effect {
  zero_with_effect() { ++constructions; }
  int value = 0;
};

static rseqcc::percpu<preset> global_preset;

static void constructs_and_destroys() {
  {
    const rseqcc::percpu<tracked[2]> object;
    EXPECT_EQ(alive, 2 * object.size());
    for (const auto &pair : object)
      EXPECT(pair[1].self == &pair[1]);
  }
  EXPECT_EQ(alive, 0);
  const rseqcc::percpu<zero_with_effect> object;
  EXPECT_EQ(constructions, object.size());
}

static void unwinds_a_failed_construction() {
  throw_at = 1;
  int thrown = 0;
  try {
    const rseqcc::percpu<tracked> object;
  } catch (int count) {
    thrown = count;
  }
  EXPECT_EQ(thrown, 1);
  EXPECT_EQ(alive, 0);
}

static void value_initialises() {
  for (const preset &slot : global_preset)
    EXPECT_EQ(slot.limit, 7);
  for (const auto member : rseqcc::percpu<int preset::*>())
    EXPECT(member == nullptr);
}

static void is_a_range() {
  rseqcc::percpu<long, rseqcc::by_cid> object;
  const long size = long(object.size());
  EXPECT_EQ(size, rseqcc::cpu_count());
  std::iota(object.begin(), object.end(), 1);
  EXPECT_EQ(object[size - 1], size);
  EXPECT_EQ(std::accumulate(object.begin(), object.end(), 0L),
            size * (size + 1) / 2);
}

// A local object must not be mistaken for a global, whose slots are kept.
static void frees_a_local() {
  const auto first_slot = [] {
    rseqcc::percpu<char[100]> object;
    return reinterpret_cast<uintptr_t>(&object[0]);
  };
  EXPECT_EQ(first_slot(), first_slot());
}

int main() {
  constructs_and_destroys();
  unwinds_a_failed_construction();
  value_initialises();
  is_a_range();
  frees_a_local();
}
