// Threads, children and waiting, for the runtime's tests.
#ifndef RSEQCC_TEST_RUNTIME_SUPPORT_H
#define RSEQCC_TEST_RUNTIME_SUPPORT_H

#include "shorthand.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)
#define ADD(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_SEQ_CST)

#define AWAIT(condition)                                                       \
  while (!(condition))                                                         \
  nap(20)

static inline void nap(long microseconds) {
  const struct timespec time = {0, microseconds * 1000};
  nanosleep(&time, NULL);
}

// Takes a while, and may be inlined into a sequence.
static inline void dawdle(unsigned turns) {
  static volatile char nothing;
  for (unsigned i = 0; i < turns; ++i)
    (void)nothing;
}

static inline pthread_t spawn(void *(*run)(void *), void *argument) {
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, NULL, run, argument), 0);
  return thread;
}

static inline void join(pthread_t thread) {
  EXPECT_EQ(pthread_join(thread, NULL), 0);
}

// Runs `count` threads to their end. Each is passed its number.
static inline void run_threads(unsigned count, void *(*run)(void *)) {
  pthread_t threads[64];
  EXPECT(count <= COUNT_OF(threads));
  allowed_cpus();
  for (uintptr_t i = 0; i < count; ++i)
    threads[i] = spawn(run, (void *)i);
  for (unsigned i = 0; i < count; ++i)
    join(threads[i]);
}

static inline void expect_success(pid_t child) {
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

// The number after `label` in a small file such as /proc/self/status.
static inline long number_in_file(const char *path, const char *label) {
  char text[4096] = "";
  const int file = open(path, O_RDONLY);
  EXPECT(file >= 0 && read(file, text, sizeof text - 1) > 0);
  close(file);
  const char *found = strstr(text, label);
  EXPECT(found != NULL);
  return strtol(found + strlen(label), NULL, 10);
}

// Counted from the page tables, because the kernel's running total is rough.
static inline long resident_bytes(void) {
  return number_in_file("/proc/self/smaps_rollup", "Anonymous:") * 1024;
}

#endif
