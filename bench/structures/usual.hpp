// What is usually written instead of each ready-made structure, with the same
// interface: one copy for all threads, behind an atomic or a mutex.
#ifndef RSEQCC_BENCH_USUAL_HPP
#define RSEQCC_BENCH_USUAL_HPP

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace bench::usual {

struct alignas(64) counter {
  std::atomic<std::int64_t> sum{0};

  void add() { sum.fetch_add(1, std::memory_order_relaxed); }
  std::int64_t read() const { return sum; }
  std::int64_t drain() { return sum.exchange(0); }
};

template <std::size_t Buckets> struct histogram {
  std::atomic<std::uint64_t> counts[Buckets] = {};

  void record(std::size_t bucket) {
    counts[std::min(bucket, Buckets - 1)].fetch_add(1,
                                                    std::memory_order_relaxed);
  }
};

template <class T> struct free_list {
  std::mutex mutex;
  T *head = nullptr;

  bool push(T &node) {
    const std::lock_guard<std::mutex> lock(mutex);
    node.next = head;
    head = &node;
    return true;
  }
  T *pop() {
    const std::lock_guard<std::mutex> lock(mutex);
    T *node = head;
    if (node)
      head = node->next;
    return node;
  }
};

template <class T> struct array_stack {
  std::mutex mutex;
  std::vector<T> items;

  std::size_t push_batch(const T *batch, std::size_t count) {
    const std::lock_guard<std::mutex> lock(mutex);
    items.insert(items.end(), batch, batch + count);
    return count;
  }
  std::size_t pop_batch(T *batch, std::size_t count) {
    const std::lock_guard<std::mutex> lock(mutex);
    count = std::min(count, items.size());
    std::copy(items.end() - count, items.end(), batch);
    items.resize(items.size() - count);
    return count;
  }
};

template <class T> struct object_pool {
  T *create() { return new T(); }
  void destroy(T *object) { delete object; }
};

template <class T, std::size_t Capacity> struct trace_ring {
  std::mutex mutex;
  std::size_t head = 0, tail = 0;
  T records[Capacity];

  bool append(const T &record) {
    const std::lock_guard<std::mutex> lock(mutex);
    if (tail - head == Capacity)
      return false;
    records[tail++ % Capacity] = record;
    return true;
  }
  template <class Visit> void drain(Visit visit) {
    const std::lock_guard<std::mutex> lock(mutex);
    for (; head != tail; ++head)
      visit(records[head % Capacity]);
  }
};

struct alignas(64) ref_count {
  std::atomic<long> references{1};

  void acquire() { references.fetch_add(1, std::memory_order_relaxed); }
  bool release() {
    return references.fetch_sub(1, std::memory_order_acq_rel) == 1;
  }
  bool retire() { return release(); }
};

} // namespace bench::usual

#endif
