// On AArch64 the runtime notices a kernel that accepts a registration and never
// aborts. A seccomp filter that feigns success stands in for one, after libc
// has registered the main thread. The trial leaves no thread behind.
//
// GUEST: aarch64: EXPECT_BACKEND=locked faulty
// GUEST: aarch64:
#include "sandbox.h"
#include "support.h"

static void before_the_runtime(int argc) {
  if (argc > 1)
    refuse(SYS_rseq, 0);
}
__attribute__((used, section(".preinit_array"))) static void (*const early)(
    int) = before_the_runtime;

int main(int argc, char **argv) {
  (void)argv;
  EXPECT_EQ(number_in_file("/proc/self/status", "Threads:"), 1);
  expect_backend();
  EXPECT_EQ(strstr(rseqcc_backend_reason(), "fails to abort") != NULL,
            argc > 1);
}
