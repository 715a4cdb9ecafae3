// Time slice extension, and the spin lock built on it.
#include "area.h"
#include "backend.h"
#include "sanitizers.h"
#include "system.h"

#include <rseqcc/detail/statistics.h>
#include <rseqcc/slice.h>

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  sys_rseq_slice_yield = 471,
  prctl_slice_extension = 79,
  prctl_slice_set = 2,
  prctl_slice_enable = 1,
  kernel_not_supported = 524, // ENOTSUPP, which libc does not name
};

enum slice_state {
  untried,
  active,
  old_kernel,
  unregistered,
  short_libc_area,
  not_configured,
  switched_off,
  refused,
};

static const char *const reasons[] = {
    [untried] = "the thread has not registered rseq yet",
    [active] = "the kernel accepts this thread's requests",
    [old_kernel] = "the kernel has no time slice extension: use Linux 7.0 or "
                   "later, built with CONFIG_RSEQ_SLICE_EXTENSION",
    [unregistered] =
        "the thread has no rseq area: rseqcc_backend_reason() says why",
    [short_libc_area] = "libc's rseq area is too short: use glibc 2.41 or "
                        "later, or set GLIBC_TUNABLES=glibc.pthread.rseq=0",
    [not_configured] = "the kernel was built without time slice extension: "
                       "enable CONFIG_RSEQ_SLICE_EXTENSION",
    [switched_off] = "the kernel declines: remove rseq_slice_ext=off from its "
                     "command line, or use glibc 2.41 or later",
    [refused] = "prctl is refused: allow PR_RSEQ_SLICE_EXTENSION in the "
                "seccomp filter",
};

static _Atomic unsigned long grants, yields;

unsigned long rseqcc_detail_slice_grants(void) { return grants; }
unsigned long rseqcc_detail_slice_yields(void) { return yields; }

static enum slice_state enable(bool (*register_thread)(void)) {
  if (!rseqcc_kernel_knows_area_to(offsetof(struct rseq_area, reserved)))
    return old_kernel;
  const bool uses_rseq = rseqcc_uses_rseq();
  if (uses_rseq && !register_thread() && !rseqcc_libc_has_area() &&
      !rseqcc_thread.unregistrable)
    return untried;
  if (!rseqcc_is_registered())
    return unregistered;
  if (syscall(SYS_prctl, prctl_slice_extension, (long)prctl_slice_set,
              (long)prctl_slice_enable, 0L, 0L) == 0)
    return active;
  if (errno == EINVAL)
    return not_configured;
  if (errno != kernel_not_supported && errno != ENXIO)
    return refused;
  return rseqcc_libc_area_is_short() ? short_libc_area : switched_off;
}

__attribute__((noinline)) static enum slice_state
settle_state(bool (*register_thread)(void)) {
  if (rseqcc_thread.slice_state == untried) {
    const int saved_errno = errno;
    rseqcc_thread.slice_state = enable(register_thread);
    errno = saved_errno;
  }
  return rseqcc_thread.slice_state;
}

bool rseqcc_slice_active(void) {
  return settle_state(rseqcc_register_thread) == active;
}

const char *rseqcc_slice_reason(void) {
  return reasons[settle_state(rseqcc_register_thread)];
}

__attribute__((noinline)) static void yield_grant(void) {
  const int saved_errno = errno;
  const bool yielded = syscall(sys_rseq_slice_yield) == 1;
  errno = saved_errno;
  atomic_fetch_add_explicit(&grants, 1, memory_order_relaxed);
  atomic_fetch_add_explicit(&yields, yielded, memory_order_relaxed);
}

// A signal handler leaves the depth as it found it, so plain updates are safe.
// A thread that is known to lack the extension does not count.
static inline void begin(void) {
  struct thread *self = &rseqcc_thread;
  if (self->slice_state > active)
    return;
  if (self->slice_state == untried)
    settle_state(rseqcc_register_thread_cautiously);
  ++self->slice_depth;
  // Even when nested: a reschedule clears the request.
  if (self->slice_state == active)
    rseqcc_area()->slice_request = 1;
  atomic_signal_fence(memory_order_seq_cst);
}

static inline void end(void) {
  struct thread *self = &rseqcc_thread;
  atomic_signal_fence(memory_order_seq_cst);
  const uint32_t depth = self->slice_depth;
  if (depth == 0)
    return;
  self->slice_depth = depth - 1;
  if (depth > 1 || self->slice_state != active)
    return;
  volatile struct rseq_area *area = rseqcc_area();
  area->slice_request = 0;
  if (area->slice_granted)
    yield_grant();
}

void rseqcc_slice_begin(void) { begin(); }
void rseqcc_slice_end(void) { end(); }

// Requests first, so that there is no moment with the lock and no request.
static inline bool try_acquire(struct rseqcc_spin_lock *lock) {
  begin();
  if (__atomic_exchange_n(&lock->word, 1, __ATOMIC_ACQUIRE) != 0) {
    end();
    return false;
  }
  rseqcc_note_acquire(lock);
  return true;
}

bool rseqcc_spin_try_acquire(struct rseqcc_spin_lock *lock) {
  return try_acquire(lock);
}

// Spins without a request. A waiter that used up a grant would be preempted
// just as it got the lock.
__attribute__((noinline)) static void contend(struct rseqcc_spin_lock *lock) {
  do
    while (__atomic_load_n(&lock->word, __ATOMIC_RELAXED) != 0)
      rseqcc_relax();
  while (!try_acquire(lock));
}

void rseqcc_spin_acquire(struct rseqcc_spin_lock *lock) {
  if (!try_acquire(lock))
    contend(lock);
}

void rseqcc_spin_release(struct rseqcc_spin_lock *lock) {
  rseqcc_note_release(lock);
  __atomic_store_n(&lock->word, 0, __ATOMIC_RELEASE);
  end();
}
