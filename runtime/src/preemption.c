// Distributions backport both faults and fixes, so this tries a preemption
// rather than trust the version. Two short-lived threads share a CPU: one spins
// in a sequence until a flag is set, and the other sets it. A sound kernel
// never lets the first see the flag.
//
// The threads are raw clones, because pthread_create allocates. They borrow the
// waiting caller's TLS, and leave its CPU affinity alone.
#include "preemption.h"

#ifndef __aarch64__

bool rseqcc_preemption_aborts(void) { return true; }

#else

#include "area.h"
#include "cpus.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum verdict { unknown, sound, faulty };

enum {
  // A faulty kernel still aborts when the CPU or the concurrency id changes.
  aborts_wanted = 4,
  spins_per_attempt = 1000000,
  attempts_allowed = 100,
  stack_bytes = 64 * 1024,
  futex_wait = 0,
};

struct helper {
  _Alignas(16) char stack[stack_bytes];
  _Atomic pid_t running; // cleared by the kernel
  pid_t tid;
};

struct trial {
  struct helper spinner;
  struct helper intruder;
  _Alignas(64) volatile struct rseq_area area;
  cpu_set_t cpu[RSEQCC_DETAIL_MAX_INDICES / CPU_SETSIZE];
  _Atomic unsigned flag;
  _Atomic bool over;
  enum verdict verdict;
};

// Clears the flag and waits for it, all in one sequence. Returns whether it saw
// the flag, rather than being aborted or running out of spins.
static bool saw_flag(struct trial *trial) {
  uint64_t seen, left;
  __asm__ volatile(
      ".pushsection .data.rel.ro,\"aw\"\n"
      ".balign 32\n"
      "0: .long 0, 0\n"
      ".quad 1f, 3f - 1f, 4f\n"
      ".popsection\n"
      "adrp %[seen], 0b\n"
      "add %[seen], %[seen], :lo12:0b\n"
      "str %[seen], [%[armed]]\n"
      "1: str wzr, [%[flag]]\n"
      "mov %[left], %[spins]\n"
      "2: ldr %w[seen], [%[flag]]\n"
      "cbnz %w[seen], 3f\n"
      "subs %[left], %[left], 1\n"
      "b.gt 2b\n"
      "3: b 5f\n"
      ".inst 0xd428bc00\n"
      "4: mov %[seen], 0\n"
      "5:"
      : [seen] "=&r"(seen), [left] "=&r"(left)
      : [armed] "r"(&trial->area.rseq_cs), [flag] "r"(&trial->flag),
        [spins] "r"((uint64_t)spins_per_attempt)
      : "memory", "cc");
  return seen != 0;
}

static bool join_cpu(const struct trial *trial) {
  return syscall(SYS_sched_setaffinity, 0, sizeof trial->cpu, trial->cpu) == 0;
}

static enum verdict judge(struct trial *trial) {
  int aborts = 0;
  for (int attempt = 0; attempt < attempts_allowed; ++attempt) {
    if (saw_flag(trial))
      return faulty;
    aborts += trial->flag != 0;
    if (aborts == aborts_wanted)
      return sound;
  }
  return unknown;
}

static int spin(void *state) {
  struct trial *trial = state;
  if (join_cpu(trial) && rseqcc_call_rseq(&trial->area, false) == 0)
    trial->verdict = judge(trial);
  return 0;
}

static int intrude(void *state) {
  struct trial *trial = state;
  const struct timespec nap = {.tv_nsec = 10000};
  if (join_cpu(trial))
    while (!trial->over) {
      syscall(SYS_nanosleep, &nap, NULL);
      trial->flag = 1;
    }
  return 0;
}

static bool start(struct helper *helper, int (*run)(void *), void *state) {
  helper->running = 1;
  helper->tid =
      clone(run, helper->stack + stack_bytes,
            CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                CLONE_SYSVSEM | CLONE_UNTRACED | CLONE_CHILD_CLEARTID,
            state, NULL, NULL, &helper->running);
  return helper->tid > 0;
}

static void finish(struct helper *helper) {
  while (helper->running)
    syscall(SYS_futex, &helper->running, futex_wait, 1, NULL);
  // The program may next do something that needs it to have a single thread.
  const struct timespec nap = {.tv_nsec = 1000};
  while (syscall(SYS_tgkill, getpid(), helper->tid, 0) == 0)
    syscall(SYS_nanosleep, &nap, NULL);
}

static enum verdict try_preemption(void) {
  struct trial *trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED)
    return unknown;
  CPU_SET_S(rseqcc_recent_cpu(), sizeof trial->cpu, trial->cpu);
  if (start(&trial->intruder, intrude, trial)) {
    if (start(&trial->spinner, spin, trial))
      finish(&trial->spinner);
    trial->over = true;
    finish(&trial->intruder);
  }
  const enum verdict verdict = trial->verdict;
  munmap(trial, sizeof *trial);
  return verdict;
}

// For when no preemption can be had: in a sandbox, or at real-time priority.
static bool version_is_suspect(void) {
  struct utsname system;
  if (uname(&system) != 0)
    return true;
  char *rest;
  const long major = strtol(system.release, &rest, 10);
  const long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
  return (major == 6 && minor >= 19) || (major == 7 && minor == 0);
}

bool rseqcc_preemption_aborts(void) {
  const enum verdict verdict = try_preemption();
  return verdict == unknown ? !version_is_suspect() : verdict == sound;
}

#endif
