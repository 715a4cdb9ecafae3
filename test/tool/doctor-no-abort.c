// Imitates a kernel that reports a CPU but never aborts: this library withdraws
// the thread's registration when doctor pins itself to try a preemption.
// REQUIRES: rseq
// RUN: clang -shared -fPIC %s -o %t.so
// RUN: %exits 1 env LD_PRELOAD=%t.so rseqcc doctor | FileCheck %s
// CHECK: ok backend rseq
// CHECK-NEXT: fault abort the kernel resumed a preempted sequence
// CHECK-NEXT: -> sequences are not atomic here
#define _GNU_SOURCE
#include <sched.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <unistd.h>

int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *cpus) {
  char *area = (char *)__builtin_thread_pointer() + __rseq_offset;
  syscall(SYS_rseq, area, __rseq_size < 32 ? 32 : __rseq_size,
          RSEQ_FLAG_UNREGISTER, RSEQ_SIG);
  return (int)syscall(SYS_sched_setaffinity, thread, size, cpus);
}
