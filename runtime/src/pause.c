// Pauses and fences. A pause stops an index's lock, which keeps locked bodies
// out, then closes its gates and restarts the sequences behind them.
#include "backend.h"
#include "fork.h"
#include "gates.h"
#include "shards.h"
#include "system.h"

#include <rseqcc/pause.h>

#include <errno.h>

struct shard rseqcc_shards[RSEQCC_DETAIL_MAX_INDICES];

// One thread pauses at a time, so pauses cannot deadlock with each other.
static struct {
  struct lock lock;
  unsigned depth;
  unsigned pauses_of_all;
  sigset_t saved_mask;
} pauser;

struct range {
  unsigned first;
  unsigned last;
};

static void become_pauser(void) {
  rseqcc_recover_from_fork();
  if (rseqcc_holds_a_shard())
    rseqcc_fail("a signal handler that interrupted a critical function tried "
                "to pause or fence",
                "");
  if (!rseqcc_lock_is_mine(&pauser.lock)) {
    sigset_t mask;
    rseqcc_lock_with_signals_blocked(&pauser.lock, &mask);
    pauser.saved_mask = mask;
  }
  ++pauser.depth;
}

static void retire_pauser(void) {
  if (--pauser.depth > 0)
    return;
  const sigset_t mask = pauser.saved_mask;
  rseqcc_lock_release(&pauser.lock);
  rseqcc_restore_signals(&mask);
}

static void require_fence(bool succeeded) {
  if (!succeeded)
    rseqcc_fail("cannot pause or fence: the membarrier system call, which "
                "worked at start-up, is now refused",
                "; allow it, or set RSEQCC_BACKEND=locked");
}

// Pausing the spare pauses everything: a handler may need the spare before its
// thread can leave any other index.
static bool means_all(unsigned index) {
  if (index != RSEQCC_ALL && index > rseqcc_possible_cpus())
    rseqcc_fail("the index to pause or resume is not below cpu_count()", "");
  return index >= rseqcc_possible_cpus();
}

static struct range range_of(unsigned index) {
  return means_all(index) ? (struct range){0, rseqcc_possible_cpus()}
                          : (struct range){index, index};
}

static unsigned *pause_count(unsigned index) {
  return means_all(index) ? &pauser.pauses_of_all
                          : &rseqcc_shards[index].pauses;
}

static unsigned fence_target(struct range range) {
  return range.first == range.last ? range.first : RSEQCC_ALL;
}

void rseqcc_pause(unsigned index) {
  const int saved_errno = errno;
  const struct range range = range_of(index);
  rseqcc_uses_rseq(); // Choosing later would open the gates.
  become_pauser();
  ++*pause_count(index);
  unsigned closed = 0;
  for (unsigned i = range.first; i <= range.last; ++i) {
    struct shard *shard = &rseqcc_shards[i];
    if (shard->paused)
      continue;
    rseqcc_lock_stop(&shard->lock);
    shard->paused = true;
    shard->paused_gates = rseqcc_close_gates(i, both_gates);
    closed |= shard->paused_gates;
  }
  require_fence(rseqcc_restart_sequences(fence_target(range), closed));
  errno = saved_errno;
}

void rseqcc_resume(unsigned index) {
  const int saved_errno = errno;
  const struct range range = range_of(index);
  if (!rseqcc_lock_is_mine(&pauser.lock) || *pause_count(index) == 0)
    rseqcc_fail("a thread resumed an index that it had not paused", "");
  if (--*pause_count(index) == 0 && pauser.pauses_of_all == 0) {
    unsigned closed = 0;
    for (unsigned i = range.first; i <= range.last; ++i)
      closed |= rseqcc_shards[i].paused_gates;
    const bool may_open = rseqcc_prepare_to_open(fence_target(range), closed);
    for (unsigned i = range.last + 1; i-- > range.first;) {
      struct shard *shard = &rseqcc_shards[i];
      if (shard->pauses > 0)
        continue;
      if (may_open)
        rseqcc_open_gates(i, shard->paused_gates);
      shard->paused = false;
      rseqcc_lock_restart(&shard->lock);
    }
  }
  retire_pauser();
  errno = saved_errno;
}

void rseqcc_fence(void) {
  const int saved_errno = errno;
  const bool uses_rseq = rseqcc_uses_rseq();
  become_pauser();
  if (uses_rseq)
    require_fence(rseqcc_restart_sequences(RSEQCC_ALL, both_gates));
  // A locked body cannot be restarted, so wait for it to end.
  for (unsigned i = 0; i <= rseqcc_possible_cpus(); ++i) {
    struct shard *shard = &rseqcc_shards[i];
    if (shard->paused)
      continue;
    rseqcc_lock_stop(&shard->lock);
    rseqcc_lock_restart(&shard->lock);
  }
  retire_pauser();
  errno = saved_errno;
}

bool rseqcc_paused_by_me(unsigned index) {
  return rseqcc_lock_is_mine(&pauser.lock) && rseqcc_shards[index].paused;
}

void rseqcc_shards_forget_others(void) {
  const bool pausing = rseqcc_lock_is_mine(&pauser.lock);
  rseqcc_lock_forget_others(&pauser.lock, false);
  if (!pausing)
    pauser.depth = pauser.pauses_of_all = 0;
  for (unsigned i = 0; i <= rseqcc_possible_cpus(); ++i) {
    struct shard *shard = &rseqcc_shards[i];
    rseqcc_lock_forget_others(&shard->lock, pausing);
    if (!pausing && (shard->paused || shard->pauses > 0)) {
      shard->paused = false;
      shard->pauses = 0;
    }
  }
}
