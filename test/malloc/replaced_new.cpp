// A program may replace only the basic operators; the others must call those.
//
// RUN: %cxx -O1 -std=c++17 -fsized-deallocation %s %allocator -o %t && %t
#include "Inputs/heap_check.h"

#include <new>

alignas(16) static char storage[64];
static int deletions;

void *operator new(size_t) { return storage; }
void operator delete(void *block) noexcept { deletions += block == storage; }

int main() {
  expect_allocator();
  operator delete(operator new(8, std::nothrow), 8);
  operator delete[](operator new[](8));
  operator delete[](operator new[](8, std::nothrow), 8);
  EXPECT_EQ(deletions, 3);
}
