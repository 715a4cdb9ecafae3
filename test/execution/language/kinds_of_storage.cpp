// percpu objects of every lifetime, size, alignment and kind of index.
// RUN: %check_cpp

#include "scenario.h"

#include <rseqcc/rseqcc.hpp>

namespace {

struct preset {
  long value = 42;
};

// Both change the distance between slots.
struct large {
  char bytes[70000];
  long value;
};
struct alignas(1 << 17) aligned {
  long value;
};

template <class Slots> [[rseq::critical]] long increment(Slots &slots) {
  return slots.local().value++;
}

template <class Slots> long total(const Slots &slots) {
  long sum = 0;
  for (const auto &slot : slots)
    sum += slot.value;
  return sum;
}

template <class T> void check_static() {
  static rseqcc::percpu<T> slots;
  slots[here].value = 7;
  EXPECT_EQ(increment(slots), 7);
  EXPECT_EQ(total(slots), 8);
}

void scenario() {
  rseqcc::percpu<preset> automatic;
  EXPECT_EQ(automatic.size(), rseqcc::cpu_count());
  EXPECT_EQ(increment(automatic), 42);
  EXPECT_EQ(automatic[here].value, 43);

  auto *by_cid = new rseqcc::percpu<preset, rseqcc::by_cid>;
  EXPECT_EQ(increment(*by_cid), 42);
  EXPECT_EQ(total(*by_cid), 42 * by_cid->size() + 1);
  delete by_cid;

  check_static<large>();
  check_static<aligned>();
}

} // namespace

int main() { check_scenario(scenario); }
