// The baseline for the runtime's locks: test, and test-and-set.
#ifndef RSEQCC_BENCH_PLAIN_SPIN_LOCK_HPP
#define RSEQCC_BENCH_PLAIN_SPIN_LOCK_HPP

#include <atomic>

namespace bench {

inline void relax() {
#if defined(__x86_64__)
  asm volatile("pause");
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// A waiter calls Wait() between looks at the lock.
template <auto Wait> class plain_spin_lock {
public:
  void lock() {
    while (held_.exchange(1, std::memory_order_acquire))
      while (held_.load(std::memory_order_relaxed))
        Wait();
  }
  void unlock() { held_.store(0, std::memory_order_release); }

private:
  std::atomic<unsigned> held_{0};
};

} // namespace bench

#endif
