#include "locks.hpp"

#include <atomic>

namespace rseqcc_malloc {
namespace {

struct alignas(64) padded_mutex {
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
  // Spins briefly: a batch takes less time to move than a thread to wake.
  pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
#else
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#endif
};

std::array<padded_mutex, page_lock + 1> locks;

// The thread that holds every lock. Its other fork handlers may allocate.
std::atomic<pthread_t> forking_thread;
std::atomic<bool> fork_is_guarded;

void lock_all() {
  for (padded_mutex &lock : locks)
    pthread_mutex_lock(&lock.mutex);
  forking_thread.store(pthread_self(), std::memory_order_relaxed);
}

void unlock_all() {
  forking_thread.store(pthread_t{}, std::memory_order_relaxed);
  for (padded_mutex &lock : locks)
    pthread_mutex_unlock(&lock.mutex);
}

} // namespace

lock_guard::lock_guard(size_t lock) {
  const pthread_t forking = forking_thread.load(std::memory_order_relaxed);
  if (forking != pthread_t{} && pthread_equal(forking, pthread_self()))
    return;
  held = &locks[lock].mutex;
  pthread_mutex_lock(held);
}

lock_guard::~lock_guard() {
  if (held)
    pthread_mutex_unlock(held);
}

void guard_against_fork() {
  if (!fork_is_guarded.load(std::memory_order_relaxed) &&
      !fork_is_guarded.exchange(true))
    pthread_atfork(lock_all, unlock_all, unlock_all);
}

} // namespace rseqcc_malloc
