// Runs a step on many more threads than CPUs, while signal handlers run the
// same step and move the threads between CPUs.
//
// Each thread has a timer of its own. Unlike a signal from another thread, that
// interrupts running code even when the machine is overloaded or has one CPU.
#ifndef RSEQCC_TEST_STRESS_H
#define RSEQCC_TEST_STRESS_H

#include "check.h"

#include <rseqcc/detail/statistics.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

// An actor is a thread or that thread's handler. No actor interrupts itself, so
// data indexed by actor needs no synchronisation.
enum { STRESS_THREADS = 16, STRESS_ACTORS = 2 * STRESS_THREADS };

typedef void stress_step(unsigned actor);

struct stress_totals {
  unsigned long steps;    // by all actors
  unsigned long signals;  // the steps made by handlers
  unsigned long restarts; // attempts that the kernel aborted
};

struct stress_thread {
  stress_step *step;
  unsigned number;
  unsigned long wanted_signals;
  unsigned long steps;
  volatile sig_atomic_t signals;
};

#ifdef __x86_64__
// qemu-user 7 enters a handler with a misaligned stack.
__attribute__((force_align_arg_pointer))
#endif
static inline void stress_on_signal(int number, siginfo_t *info,
                                    void *context) {
  enum { SIGNALS_PER_MOVE = 32 };
  (void)number, (void)context;
  const int saved_errno = errno;
  struct stress_thread *self = (struct stress_thread *)info->si_value.sival_ptr;
  self->step(STRESS_THREADS + self->number);
  if (self->signals % SIGNALS_PER_MOVE == 0)
    pin_to_cpu(self->number + (unsigned)self->signals / SIGNALS_PER_MOVE);
  self->signals = self->signals + 1;
  errno = saved_errno;
}

static inline void *stress_run_thread(void *argument) {
  struct stress_thread *self = (struct stress_thread *)argument;
  struct sigevent event;
  memset(&event, 0, sizeof event);
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGUSR1;
  event.sigev_value.sival_ptr = self;
  event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
  timer_t timer;
  EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);

  // A timer that fires before the steps get going interrupts none of them, so
  // the delay adapts to the speed of the machine.
  enum { LEAST_STEPS = 64, LEAST_DELAY = 20000, MOST_DELAY = 2000000 };
  struct itimerspec delay = {{0, 0}, {0, LEAST_DELAY}};
  while ((unsigned long)self->signals < self->wanted_signals) {
    const sig_atomic_t seen = self->signals;
    unsigned long steps = 0;
    EXPECT(timer_settime(timer, 0, &delay, NULL) == 0);
    for (; self->signals == seen; ++steps)
      self->step(self->number);
    self->steps += steps;
    if (steps < LEAST_STEPS && delay.it_value.tv_nsec < MOST_DELAY)
      delay.it_value.tv_nsec *= 2;
    else if (delay.it_value.tv_nsec > LEAST_DELAY)
      delay.it_value.tv_nsec /= 2;
  }
  EXPECT(timer_delete(timer) == 0);
  return NULL;
}

// Runs `step` until each thread has taken `signals` signals, scaled by
// TEST_PERCENT. A hundred cost about 50 ms in all.
static inline struct stress_totals stress_once(stress_step *step,
                                               unsigned long signals) {
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_sigaction = stress_on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  EXPECT(sigaction(SIGUSR1, &action, NULL) == 0);
  unpin();

  struct stress_totals totals = {0, 0, 0};
  const unsigned long restarts_before = rseqcc_detail_restarts();
  struct stress_thread states[STRESS_THREADS];
  pthread_t threads[STRESS_THREADS];
  for (unsigned i = 0; i < STRESS_THREADS; ++i) {
    const struct stress_thread state = {step, i, scaled(signals), 0, 0};
    memcpy((void *)&states[i], (const void *)&state, sizeof state);
    EXPECT(!pthread_create(&threads[i], NULL, stress_run_thread, &states[i]));
  }
  for (unsigned i = 0; i < STRESS_THREADS; ++i) {
    EXPECT(!pthread_join(threads[i], NULL));
    totals.signals += (unsigned long)states[i].signals;
    totals.steps += states[i].steps + (unsigned long)states[i].signals;
  }
  totals.restarts = rseqcc_detail_restarts() - restarts_before;
  return totals;
}

// The same, and asserts the backend. With rseq it goes on until the kernel has
// aborted some attempts, and fails if it never does.
static inline struct stress_totals stress(stress_step *step,
                                          unsigned long signals) {
  enum { LEAST_RESTARTS = 20, MOST_ROUNDS = 100 };
  expect_backend();
  struct stress_totals totals = {0, 0, 0};
  for (unsigned round = 0; round < MOST_ROUNDS; ++round) {
    const struct stress_totals more = stress_once(step, signals);
    totals.steps += more.steps;
    totals.signals += more.signals;
    totals.restarts += more.restarts;
    if (!backend_is_rseq() || totals.restarts >= scaled(LEAST_RESTARTS))
      return totals;
  }
  EXPECT(totals.restarts >= scaled(LEAST_RESTARTS));
  return totals;
}

#endif
