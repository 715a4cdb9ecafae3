// The operations as they are written without restartable sequences.
#ifndef RSEQCC_BENCH_CONVENTIONAL_HPP
#define RSEQCC_BENCH_CONVENTIONAL_HPP

#include "slots.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <sched.h>

namespace bench {

// The limit: each thread has objects of its own, so it need not even find them.
template <class Slot> struct unsynchronised : padded<Slot> {};

template <class Slot> struct alignas(64) with_mutex {
  std::mutex mutex;
  Slot slot;

  void add(long amount) {
    const std::lock_guard<std::mutex> lock(mutex);
    slot.add(amount);
  }
  bool push(node *item) {
    const std::lock_guard<std::mutex> lock(mutex);
    return slot.push(item);
  }
  node *pop() {
    const std::lock_guard<std::mutex> lock(mutex);
    return slot.pop();
  }
};

struct alignas(64) atomic_counter {
  std::atomic<long> value;

  void add(long amount) { value.fetch_add(amount, std::memory_order_relaxed); }
};

// A Treiber stack. An aligned 48-bit address leaves 22 bits for the tag.
class alignas(64) tagged_list {
public:
  bool push(node *item) {
    std::uint64_t old = head_.load(std::memory_order_relaxed);
    do
      __atomic_store_n(&item->next, first(old), __ATOMIC_RELAXED);
    while (!head_.compare_exchange_weak(old, successor(old, item),
                                        std::memory_order_release,
                                        std::memory_order_relaxed));
    return true;
  }

  node *pop() {
    std::uint64_t old = head_.load(std::memory_order_acquire);
    while (node *item = first(old)) {
      node *next = __atomic_load_n(&item->next, __ATOMIC_RELAXED);
      if (head_.compare_exchange_weak(old, successor(old, next),
                                      std::memory_order_acquire))
        return item;
    }
    return nullptr;
  }

private:
  static constexpr std::uint64_t tag_mask = (1 << 22) - 1;

  static node *first(std::uint64_t head) {
    return reinterpret_cast<node *>((head & ~tag_mask) >> 16);
  }
  static std::uint64_t successor(std::uint64_t head, node *item) {
    return reinterpret_cast<std::uint64_t>(item) << 16 |
           ((head + 1) & tag_mask);
  }

  std::atomic<std::uint64_t> head_;
};

template <class Shard> struct sharded {
  cpu_array<Shard> slots;

  void add(long amount) { slots[sched_getcpu()].add(amount); }
  bool push(node *item) { return slots[sched_getcpu()].push(item); }
  node *pop() { return slots[sched_getcpu()].pop(); }
};

} // namespace bench

#endif
