// A failed allocation is reported where it can be, and is fatal elsewhere.
//
// RUN: %cxx %{program} -o %t && %t
// RUN: not --crash %t global 2>&1 | FileCheck %s
// RUN: %cxx -fno-exceptions %{program} -o %t && not --crash %t 2>&1 | FileCheck %s
// CHECK: rseqcc: there is no memory for a per-CPU object
#include "../Inputs/support.h"

#include <rseqcc/rseqcc.hpp>

#include <sys/resource.h>

static rseqcc::percpu<long> global;

static bool can_construct() {
#ifdef __cpp_exceptions
  try {
    const rseqcc::percpu<long> object;
  } catch (const std::bad_alloc &) {
    return false;
  }
#else
  const rseqcc::percpu<long> object;
#endif
  return true;
}

int main(int argc, char **) {
  EXPECT_EQ(rseqcc_detail_allocate(SIZE_MAX, 1), 0);
  EXPECT_EQ(rseqcc_detail_allocate(SIZE_MAX / 8, 1), 0);

  rlimit usual;
  EXPECT_EQ(getrlimit(RLIMIT_AS, &usual), 0);
  const rlimit nothing_more = {0, usual.rlim_max};
  EXPECT_EQ(setrlimit(RLIMIT_AS, &nothing_more), 0);
  if (argc > 1)
    global[0] = 1;
  RSEQCC_PERCPU(long, object);
  EXPECT_EQ(RSEQCC_PERCPU_INIT(object), ENOMEM);
  RSEQCC_PERCPU_DESTROY(object);
  EXPECT(!can_construct());

  EXPECT_EQ(setrlimit(RLIMIT_AS, &usual), 0);
  EXPECT(can_construct());
}
