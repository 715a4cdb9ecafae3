// Every form of new and delete, and what happens when there is no memory.
//
// RUN: %cxx -O1 -std=c++17 -fsized-deallocation %s %allocator -o %t
// RUN: %on_both_backends %t
#include "Inputs/heap_check.h"

#include <new>

static int handler_calls;

static void give_up_at_the_third_call() {
  if (++handler_calls % 3 == 0)
    std::set_new_handler(nullptr);
}

template <class Allocate, class Release>
static void check(size_t alignment, bool throws, Allocate allocate,
                  Release release) {
  const size_t sizes[] = {0, 24, 5000, MIB};
  for (const size_t size : sizes) {
    // With the caches empty, a freed block or span is the next to be used.
    malloc_trim(0);
    void *block = allocate(size);
    EXPECT(block != nullptr && malloc_usable_size(block) >= size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % alignment, 0);
    release(block, size);
    EXPECT(allocate(size) == block);
    release(block, size);
  }
  release(nullptr, 24);

  handler_calls = 0;
  std::set_new_handler(give_up_at_the_third_call);
  try {
    EXPECT(allocate(opaque(SIZE_MAX - 8)) == nullptr && !throws);
  } catch (const std::bad_alloc &) {
    EXPECT(throws);
  }
  EXPECT_EQ(handler_calls, 3);
}

#define CHECK_PAIR(alignment, throws, allocation, release)                     \
  check(                                                                       \
      alignment, throws, [](size_t size) { return allocation; },               \
      [](void *block, [[maybe_unused]] size_t size) { release; })

#define CHECK_FORMS(make, drop)                                                \
  CHECK_PAIR(16, true, make(size), drop(block));                               \
  CHECK_PAIR(16, true, make(size), drop(block, size));                         \
  CHECK_PAIR(16, false, make(size, nothrow), drop(block, nothrow));            \
  CHECK_PAIR(512, true, make(size, wide), drop(block, wide));                  \
  CHECK_PAIR(512, true, make(size, wide), drop(block, size, wide));            \
  CHECK_PAIR(512, false, make(size, wide, nothrow), drop(block, wide, nothrow))

int main() {
  using std::nothrow;
  static constexpr std::align_val_t wide{512};
  pin_to_cpu(0);
  expect_allocator();
  CHECK_FORMS(operator new, operator delete);
  CHECK_FORMS(operator new[], operator delete[]);
}
