// Misuse ends the process at once, with its cause.
//
// RUN: %cc %{program} -o %t
// RUN: not --crash %t pause-range 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not --crash %t resume-idle 2>&1 | FileCheck %s --check-prefix=UNPAUSED
// RUN: not --crash %t resume-part 2>&1 | FileCheck %s --check-prefix=UNPAUSED
// RUN: not --crash %t resume-elsewhere 2>&1 | FileCheck %s --check-prefix=UNPAUSED
// RUN: not --crash %{locked} %t handler 2>&1 | FileCheck %s --check-prefix=HANDLER
// RANGE: rseqcc: the index to pause or resume is not below cpu_count()
// UNPAUSED: rseqcc: a thread resumed an index that it had not paused
// HANDLER: rseqcc: a signal handler that interrupted a critical function tried to pause
#include "../Inputs/support.h"

static RSEQCC_PERCPU(long, sum);

CRITICAL void add(const volatile long *amount) { RSEQCC_LOCAL(sum) += *amount; }

static void pause_all(int number) {
  (void)number;
  rseqcc_pause(RSEQCC_ALL);
  _exit(0);
}

static void *resume(void *unused) {
  rseqcc_resume(0);
  return unused;
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 2);
  if (strcmp(argv[1], "pause-range") == 0) {
    rseqcc_pause(rseqcc_cpu_count());
  } else if (strcmp(argv[1], "resume-idle") == 0) {
    rseqcc_resume(0);
  } else if (strcmp(argv[1], "resume-part") == 0) {
    rseqcc_pause(RSEQCC_ALL);
    rseqcc_resume(0);
  } else if (strcmp(argv[1], "resume-elsewhere") == 0) {
    rseqcc_pause(0);
    join(spawn(resume, NULL));
  } else {
    signal(SIGSEGV, pause_all);
    const long *volatile unmapped = NULL;
    add(unmapped);
  }
}
