// The guard and the spin lock work with or without the extension, with no
// plugin, and the query says which.
//
// RUN: clang++ %include %{program} -o %t && %{each_backend} %t
// RUN: %if compiler-rt %{ clang++ %include -fsanitize=thread %{program} -o %t && %t %}
// GUEST: slices aarch64:
#include "../Inputs/support.h"

#include <mutex>

static rseqcc::spin_lock lock;
static long total;

static void *work(void *) {
  for (unsigned long i = scaled(5000); i > 0; --i) {
    const rseqcc::slice_guard outer;
    const std::lock_guard<rseqcc::spin_lock> guard(lock);
    const long before = total;
    dawdle(50);
    total = before + 1;
  }
  return nullptr;
}

int main() {
  errno = EDOM;
  EXPECT(lock.try_lock());
  EXPECT(!lock.try_lock());
  lock.unlock();
  EXPECT_EQ(errno, EDOM);
  run_threads(4, work);
  EXPECT_EQ(total, 4 * scaled(5000));

  // A reason for going without says, after a colon, what to do.
  puts(rseqcc_slice_reason());
  EXPECT_EQ(strchr(rseqcc_slice_reason(), ':') == nullptr,
            rseqcc_slice_active());
}
