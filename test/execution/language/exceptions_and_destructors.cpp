// Throws and destructors in the prologue and the epilogue happen once.
// RUN: %check_cpp

#include "scenario.h"

#include <rseqcc/rseqcc.hpp>

namespace {

rseqcc::percpu<long> stock;
int constructed, destroyed;

struct witness {
  witness() { ++constructed; }
  witness(const witness &) = delete;
  ~witness() { ++destroyed; }
};

struct refusal {
  long value;
};

__attribute__((noinline)) void insist(bool condition, long value) {
  if (!condition)
    throw refusal{value};
}

[[rseq::critical]] void withdraw(long amount) {
  const witness whole_function;
  insist(amount > 0, amount);
  const long held = stock.local();
  if (held < amount)
    throw refusal{held};
  stock.local() = held - amount;
  const witness epilogue;
  insist(held != amount, 0);
}

[[rseq::critical]] long deposit(long amount) {
  try {
    const long held = stock.local() += amount;
    insist(held < 100, held);
    return held;
  } catch (const refusal &caught) {
    return -caught.value;
  }
}

// The value thrown, or 1 for none.
long refusal_of(long amount) {
  try {
    withdraw(amount);
    return 1;
  } catch (const refusal &caught) {
    return caught.value;
  }
}

void scenario() {
  stock[here] = constructed = destroyed = 0;
  EXPECT_EQ(deposit(10), 10);
  EXPECT_EQ(refusal_of(-2), -2); // from the prologue
  EXPECT_EQ(refusal_of(11), 10); // from a path without a commit
  EXPECT_EQ(refusal_of(4), 1);
  EXPECT_EQ(refusal_of(6), 0); // from after the commit
  EXPECT(constructed == 6 && destroyed == 6);
  EXPECT_EQ(deposit(100), -100);
  EXPECT_EQ(stock[here], 100);
}

} // namespace

int main() { check_scenario(scenario); }
