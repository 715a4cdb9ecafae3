// What the tests of the structures share.
#ifndef RSEQCC_TEST_STRUCTURE_H
#define RSEQCC_TEST_STRUCTURE_H

#include "stress.h"

#include <atomic>

constexpr unsigned long signals_per_thread = 200;

// Runs `test` on one CPU, where the results of a per-CPU structure are certain.
inline void on_one_cpu(void (&test)()) {
  pin_to_cpu(0);
  test();
  puts("single thread passed");
  EXPECT(fflush(stdout) == 0);
}

inline bool is_handler(unsigned actor) { return actor >= STRESS_THREADS; }

// True now and then, for one thread: the one that reads and drains.
inline bool time_to_drain(unsigned actor) {
  static unsigned steps;
  return actor == 0 && steps++ % 256 == 0;
}

// Something that is passed through a structure, and fails the test as soon as
// it comes out twice.
class token {
public:
  void give() { EXPECT(!inside_.exchange(true, std::memory_order_relaxed)); }
  void take() { EXPECT(inside_.exchange(false, std::memory_order_relaxed)); }
  bool is_inside() const { return inside_; }

private:
  std::atomic<bool> inside_{false};
};

// The tokens that one actor holds.
template <class T, unsigned Most> struct hand {
  T *items[Most];
  unsigned size;

  void receive(T *item) {
    item->take();
    EXPECT(size < Most);
    items[size++] = item;
  }
};

template <class T, unsigned Count>
void deal(T (&tokens)[Count], hand<T, Count> (&hands)[STRESS_ACTORS]) {
  for (unsigned i = 0; i < Count; ++i) {
    tokens[i].give();
    hands[i % STRESS_ACTORS].receive(&tokens[i]);
  }
}

// After the last drain, a token that is still inside has been lost.
template <class T, unsigned Count> void expect_all_taken(T (&tokens)[Count]) {
  for (const token &each : tokens)
    EXPECT(!each.is_inside());
}

#endif
