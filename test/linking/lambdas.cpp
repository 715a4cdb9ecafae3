// The attribute works wherever a lambda can take one, generic or not.
//
// RUN: %try %cxx -std=c++23 -O0 %s %runtime
// RUN: %try %cxx -std=c++17 -O2 -fno-rtti -fno-exceptions %s %runtime

#include "stress.h"

#include <rseqcc/rseqcc.hpp>

static rseqcc::percpu<long> hits;

template <class T> static void add_in_template(T amount) {
  [amount](auto... factors) __attribute__((rseq_critical)) {
    hits.local() += (amount * ... * factors);
  }(2, 2L);
}

static void step(unsigned /*actor*/) {
  const auto generic = [](auto amount) __attribute__((rseq_critical)) {
    hits.local() += amount;
  };
  generic(1);
  generic(static_cast<short>(2));
  void (*const volatile pointer)(long) = generic;
  pointer(4);
  add_in_template(2);
#if __cplusplus > 202002L
  [] [[rseq::critical]] (auto amount) { hits.local() += amount; }(16);
#else
  generic(16);
#endif
}

int main() {
  const unsigned long steps = stress(step, 20).steps;
  long total = 0;
  for (const long slot : hits)
    total += slot;
  EXPECT_EQ(total, 31 * steps);
}
