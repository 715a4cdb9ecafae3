// Pauses nest and end in any order. An index stays shut until its last pause
// ends, and the holder may call critical functions and fence meanwhile.
//
// RUN: %cxx %{program} -o %t && %{each_backend} %t
// GUEST: aarch64 riscv64:
#include "../Inputs/counter.h"

#include <rseqcc/rseqcc.hpp>

static bool visited;

static void *visit(void *) {
  count();
  STORE(visited, true);
  return nullptr;
}

// The visitor inherits the caller's one CPU.
static pthread_t send_visitor() {
  STORE(visited, false);
  return spawn(visit, nullptr);
}

static void expect_visitor_waits() {
  nap(2000);
  EXPECT(!LOAD(visited));
}

static void nested_guards(unsigned cpu) {
  pthread_t visitor;
  {
    const rseqcc::pause outer(cpu);
    visitor = send_visitor();
    {
      const rseqcc::pause again(cpu);
      const rseqcc::pause all;
      EXPECT_EQ(count(), cpu);
      rseqcc::fence();
    }
    expect_visitor_waits();
    EXPECT_EQ(count(), cpu);
  }
  join(visitor);
}

static void overlapping(unsigned first, unsigned second) {
  rseqcc_pause(first);
  const pthread_t visitor = send_visitor();
  rseqcc_pause(second);
  rseqcc_resume(first);
  expect_visitor_waits();
  rseqcc_resume(second);
  join(visitor);
}

static void other_index_stays_open(unsigned cpu, unsigned other) {
  const rseqcc::pause guard(other);
  EXPECT_EQ(count(), cpu);
  join(send_visitor());
}

int main() {
  expect_backend();
  const unsigned cpu = pin_to_cpu(0);
  const unsigned spare = rseqcc::cpu_count() - 1;
  nested_guards(cpu);
  overlapping(cpu, RSEQCC_ALL);
  overlapping(RSEQCC_ALL, cpu);
  overlapping(cpu, spare);
  EXPECT_EQ(counted(), 6);
  if (spare > 1)
    other_index_stays_open(cpu, (cpu + 1) % spare);
}
