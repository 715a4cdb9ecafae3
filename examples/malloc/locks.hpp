// The central heap's locks: one for each size class, and one for the pages.
#ifndef RSEQCC_MALLOC_LOCKS_HPP
#define RSEQCC_MALLOC_LOCKS_HPP

#include "size_classes.hpp"

#include <pthread.h>

namespace rseqcc_malloc {

// Taken after a class's lock, never before.
constexpr size_t page_lock = class_count;

class lock_guard {
public:
  // `lock` is a size class or page_lock.
  explicit lock_guard(size_t lock);
  lock_guard(const lock_guard &) = delete;
  lock_guard &operator=(const lock_guard &) = delete;
  ~lock_guard();

private:
  pthread_mutex_t *held = nullptr;
};

// Makes fork() hold every lock. Call it with no lock held, and early: handlers
// that are registered later may then wait for threads that allocate.
void guard_against_fork();

} // namespace rseqcc_malloc

#endif
