// Under a limit on address space, allocation fails cleanly and only when the
// memory is in use: what one size has freed serves any other.
//
// RUN: %cc -O1 %s %allocator -o %t
// RUN: %on_both_backends %t
#include "Inputs/heap_check.h"

#include <sys/resource.h>

// Allocates until that fails, frees it all, and returns the bytes obtained.
static size_t exhaust(size_t size) {
  void **list = NULL;
  size_t total = 0;
  errno = 0;
  for (void **block; (block = (void **)malloc(size)); total += size) {
    *block = (void *)list;
    list = block;
  }
  EXPECT_EQ(errno, ENOMEM);
  EXPECT(calloc(1, size) == NULL);
  EXPECT(realloc((void *)list, 200 * MIB) == NULL);
  while (list) {
    void **next = (void **)*list;
    free((void *)list);
    list = next;
  }
  return total;
}

int main(void) {
  pin_to_cpu(0);
  expect_allocator();
  const rlim_t most = mapped_bytes() + 100 * MIB;
  const struct rlimit limit = {most, most};
  EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);

  const size_t sizes[] = {KIB, 20 * MIB, 40 * KIB, MIB, 17 * MIB, 8 * KIB};
  for (size_t i = 0; i < COUNT_OF(sizes); ++i)
    EXPECT(exhaust(sizes[i]) >= (sizes[i] > 16 * MIB ? 48 : 80) * MIB);
}
