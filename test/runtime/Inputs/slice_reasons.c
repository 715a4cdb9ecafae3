// On a kernel with time slice extension, the query names what else is in the
// way. The argument is a word that the reason must contain.
//
// GUEST: slices: GLIBC_TUNABLES=glibc.pthread.rseq=1 glibc
// GUEST: slices: RSEQCC_REGISTER=0 rseqcc_backend_reason
// GUEST: slices: seccomp
// GUEST-FLAGS: -Wl,--wrap=syscall
#include "check.h"

static bool refusing;

// The guest's kernel has no seccomp filters, so this plays one.
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e) {
  if (!refusing || number != SYS_prctl)
    return __real_syscall(number, a, b, c, d, e);
  errno = EPERM;
  return -1;
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 2);
  refusing = strcmp(argv[1], "seccomp") == 0;
  rseqcc_slice_begin();
  rseqcc_slice_end();
  puts(rseqcc_slice_reason());
  if (strcmp(argv[1], "glibc") == 0 && rseqcc_slice_active()) {
    puts("this glibc registers an area that is long enough");
    return 77;
  }
  EXPECT(!rseqcc_slice_active());
  EXPECT(strstr(rseqcc_slice_reason(), argv[1]));
}
