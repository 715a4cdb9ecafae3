// Start-up, a first use and a pause call no allocator and no dlsym: linked
// statically, as a shared library, or hidden in a preloaded one.
//
// RUN: %cc %{program} -o %t && %{each_backend} %t
// RUN: %cc -O2 -shared -fPIC %{inputs}/library.c %runtime -Wl,--exclude-libs,ALL -o %t.so
// RUN: %cc -O2 %s %{shared_runtime} -o %t && %{each_backend} env LD_PRELOAD=%t.so %t
#include "../Inputs/counter.h"

static void *forbid(const char *name) {
  (void)fputs(name, stderr);
  _exit(1);
}

void *malloc(size_t size) { return (void)size, forbid("malloc"); }
void *calloc(size_t count, size_t size) {
  return (void)count, (void)size, forbid("calloc");
}
void *realloc(void *block, size_t size) {
  return (void)block, (void)size, forbid("realloc");
}
void *dlsym(void *library, const char *name) {
  return (void)library, (void)name, forbid("dlsym");
}

int main(void) {
  count();
  rseqcc_pause(RSEQCC_ALL);
  EXPECT_EQ(counted(), 1);
  rseqcc_resume(RSEQCC_ALL);
  rseqcc_slice_begin();
  rseqcc_slice_end();
  expect_backend();
}
