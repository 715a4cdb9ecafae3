// The operations as critical functions: the code being measured.
#ifndef RSEQCC_BENCH_CRITICAL_HPP
#define RSEQCC_BENCH_CRITICAL_HPP

#include "slots.hpp"

#include <rseqcc/rseqcc.hpp>

namespace bench {

template <class Slots> struct critical {
  Slots slots;

  [[rseq::critical]] void add(long amount) { slots.local().add(amount); }

  [[rseq::critical]] bool push(node *item) {
    return push_on(slots.local(), item);
  }

  [[rseq::critical]] node *pop() { return slots.local().pop(); }

private:
  static bool push_on(list &local, node *item) { return local.push(item); }

  static bool push_on(stack &local, node *item) {
    if (local.top == stack::depth)
      return false;
    rseqcc::stage(local.items[local.top], item);
    ++local.top;
    return true;
  }
};

template <class Slot> struct indexed_by_cpu : cpu_array<Slot> {
  Slot &local() { return this->data()[rseqcc::cpu()]; }
};

template <class Slot> using with_percpu = critical<rseqcc::percpu<Slot>>;

// The same layout as the unchecked assembly.
template <class Slot> using with_array = critical<indexed_by_cpu<Slot>>;

} // namespace bench

#endif
