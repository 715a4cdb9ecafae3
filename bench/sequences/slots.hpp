// The data that every variant works on, with its single-threaded operations.
#ifndef RSEQCC_BENCH_SLOTS_HPP
#define RSEQCC_BENCH_SLOTS_HPP

#include <array>
#include <cstddef>
#include <sched.h>

namespace bench {

struct alignas(64) node {
  node *next;
};

struct counter {
  long value;

  void add(long amount) { value += amount; }
};

struct list {
  node *head;

  bool push(node *item) {
    item->next = head;
    head = item;
    return true;
  }
  node *pop() {
    node *item = head;
    if (item)
      head = item->next;
    return item;
  }
};

template <std::size_t Depth> struct basic_stack {
  static constexpr std::size_t depth = Depth;
  std::size_t top;
  node *items[depth];

  bool push(node *item) {
    if (top == depth)
      return false;
    items[top++] = item;
    return true;
  }
  node *pop() { return top == 0 ? nullptr : items[--top]; }
};
using stack = basic_stack<62>;

template <class Slot> struct alignas(64) padded : Slot {};

// The odd length also keeps neighbouring arrays out of the same cache sets.
template <class Slot>
using cpu_array = std::array<padded<Slot>, CPU_SETSIZE + 1>;

} // namespace bench

#endif
