// The misuse that the slow paths can see ends the program with a message.
//
// RUN: %cc -O1 %s %allocator -o %t
// RUN: not --crash %t twice 100 2>&1 | FileCheck %s
// RUN: not --crash %t twice 1000000 2>&1 | FileCheck %s
// RUN: not --crash %t twice-with-trim 100 2>&1 | FileCheck %s
// RUN: not --crash %t twice-then-count 100 2>&1 | FileCheck %s
// RUN: not --crash %t inside 100 2>&1 | FileCheck %s
// RUN: not --crash %t inside 1000000 2>&1 | FileCheck %s
// CHECK: rseqcc_malloc: double free or
#include "Inputs/heap_check.h"

int main(int argc, char **argv) {
  EXPECT(argc == 3);
  prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
  pin_to_cpu(0);
  expect_allocator();
  const size_t size = strtoul(argv[2], NULL, 10);
  EXPECT(malloc(size) != NULL); // keeps the span in use
  char *block = malloc(size);
  if (strcmp(argv[1], "inside") == 0) {
    free(block + opaque(16));
  } else {
    free(block);
    if (strcmp(argv[1], "twice-with-trim") == 0)
      malloc_trim(0);
    free(block);
  }
  if (strcmp(argv[1], "twice-then-count") == 0)
    rseqcc_malloc_cached_bytes();
  else
    malloc_trim(0);
}
