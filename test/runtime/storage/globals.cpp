// A global works before any constructor, inside malloc and after its own
// destructor, and threads that race for its first use agree on its storage.
//
// RUN: %cxx -std=c++17 %{program} -o %t && %{each_backend} %t
// RUN: %cxx -std=c++20 %{program} -O0 -o %t && %{each_backend} %t
#include "../Inputs/support.h"

#include <rseqcc/rseqcc.hpp>

using counter = rseqcc::percpu<long>;

static counter calls, allocations, fresh[500];
static rseqcc::percpu<std::atomic<long>> atomic_calls;
static long expected_allocations;

[[rseq::critical]] static void bump(counter &object) { ++object.local(); }

static long sum(const counter &object) {
  long total = 0;
  for (const long slot : object)
    total += slot;
  return total;
}

extern "C" void *__libc_malloc(size_t size);
extern "C" void *malloc(size_t size) noexcept {
  bump(allocations);
  ADD(expected_allocations, 1);
  return __libc_malloc(size);
}

static void before_constructors() {
  void *volatile block = malloc(1);
  free(block);
  bump(calls);
  ++atomic_calls[0];
}
[[gnu::used, gnu::section(".preinit_array")]] static void (*const early)() =
    before_constructors;

[[gnu::destructor]] static void after_destructors() {
  const counter would_reuse_freed_slots;
  bump(calls);
  EXPECT_EQ(sum(calls), 3);
  EXPECT_EQ(sum(would_reuse_freed_slots), 0);
  EXPECT_EQ(atomic_calls[0], 1);
  EXPECT_EQ(sum(allocations), expected_allocations);
  _exit(0);
}

static void *bump_each(void *) {
  for (counter &object : fresh)
    bump(object);
  return nullptr;
}

int main() {
  expect_backend();
  bump(calls);
  run_threads(8, bump_each);
  for (const counter &object : fresh)
    EXPECT_EQ(sum(object), 8);
  return 1; // unless the last checks run
}
