// Other CPUs' slots can be drained exactly: under a pause, or after closing
// them and fencing. The second relies on `closed` being read in the sequence.
//
// RUN: %cxx -O2 %s %runtime -o %t
// RUN: %t
// RUN: env RSEQCC_BACKEND=locked %t

#include "stress.h"

#include <rseqcc/rseqcc.hpp>

namespace {

rseqcc::percpu<long> counts;
std::atomic<bool> closed;
std::atomic<long> balance;

[[rseq::critical]] bool count() {
  if (closed.load(std::memory_order_acquire))
    return false;
  ++counts.local();
  return true;
}

void drain(unsigned index) {
  balance -= counts[index];
  counts[index] = 0;
}

void drain_all() {
  for (unsigned index = 0; index < counts.size(); ++index)
    drain(index);
}

void drain_somehow(unsigned long turn) {
  if (turn % 3 == 0) {
    const auto index = static_cast<unsigned>(turn / 3 % counts.size());
    const rseqcc::pause guard(index);
    drain(index);
  } else if (turn % 3 == 1) {
    const rseqcc::pause guard;
    balance += count(); // The holder may call critical functions.
    drain_all();
  } else {
    closed = true;
    rseqcc::fence();
    drain_all();
    closed = false;
  }
}

struct {
  alignas(64) long added;
} actors[STRESS_ACTORS];

unsigned long turns;

void step(unsigned actor) {
  actors[actor].added += count();
  if (actor == 0 && actors[0].added % 64 == 0)
    drain_somehow(turns++);
}

} // namespace

int main() {
  while (turns < scaled(300))
    stress(step, 50);
  drain_all();
  for (const auto &actor : actors)
    balance += actor.added;
  EXPECT_EQ(balance.load(), 0);
}
