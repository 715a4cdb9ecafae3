// Makes the CPU enforce BTI on program.c and sequences.c, whose aborts must
// then need no landing pad and leave signed return addresses alone. The loader
// would not enforce it, because the static C library has no landing pads.
//
// GUEST-FLAGS: %S/program.c %S/sequences.c -mbranch-protection=standard
// GUEST: aarch64 -O0 -Wl,-T,%S/guarded.ld:
// GUEST: aarch64 -O2 -Wl,-T,%S/guarded.ld:

#include "sequences.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>

#ifdef __aarch64__
extern char guarded_begin[], guarded_end[];

void no_landing_pad(void);
__asm__(".pushsection .text\nno_landing_pad: ret\n.popsection");

__attribute__((constructor)) static void enforce_landing_pads(void) {
  EXPECT((char *)pop >= guarded_begin && (char *)pop < guarded_end);
  EXPECT(getauxval(AT_HWCAP) & HWCAP_PACA);
  EXPECT_EQ(mprotect(guarded_begin, guarded_end - guarded_begin,
                     PROT_READ | PROT_EXEC | PROT_BTI),
            0);

  if (fork() == 0) {
    void (*volatile pointer)(void) = no_landing_pad;
    pointer();
    _exit(0);
  }
  int status = 0;
  wait(&status);
  EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGILL);
}
#endif
