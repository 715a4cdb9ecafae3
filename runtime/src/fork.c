// The handlers take no lock, so they cannot deadlock with an allocator's own.
// None is needed: a locked body changes its data with one last store.
#include "fork.h"

#include "backend.h"
#include "shards.h"
#include "system.h"

#include <pthread.h>
#include <unistd.h>

static void before_fork(void) { rseqcc_thread.forking_pid = getpid(); }

static void in_parent(void) { rseqcc_thread.forking_pid = 0; }

static void in_child(void) {
  if (rseqcc_thread.forking_pid == 0)
    return;
  sigset_t mask;
  rseqcc_block_signals(&mask);
  rseqcc_backend_forget_others();
  rseqcc_shards_forget_others();
  rseqcc_thread.forking_pid = 0;
  rseqcc_restore_signals(&mask);
}

bool rseqcc_recover_from_fork(void) {
  const pid_t parent = rseqcc_thread.forking_pid;
  if (parent == 0 || parent == getpid())
    return false;
  in_child();
  return true;
}

__attribute__((constructor(101))) static void watch_forks(void) {
  if (pthread_atfork(before_fork, in_parent, in_child) != 0)
    rseqcc_fail("there is no memory to install the fork handlers", "");
}
