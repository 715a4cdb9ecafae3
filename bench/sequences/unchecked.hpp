// Hand-written x86-64 sequences with no safety check: they trust that glibc
// registered the thread, have no fallback, and cannot be paused.
#ifndef RSEQCC_BENCH_UNCHECKED_HPP
#define RSEQCC_BENCH_UNCHECKED_HPP

#if defined(__x86_64__) && __has_include(<sys/rseq.h>)
#define BENCH_HAS_UNCHECKED 1

#include "slots.hpp"

#include <sys/rseq.h>

// Leaves the slot's offset in %[t]. Label 2 must follow the commit.
#define BENCH_UNCHECKED_START                                                  \
  ".pushsection __rseq_cs,\"aw?\",@progbits; .balign 32\n"                     \
  "3: .long 0,0; .quad 1f,2f-1f,4f; .popsection\n"                             \
  ".pushsection .text.unlikely,\"ax?\",@progbits\n"                            \
  ".byte 0x0f,0xb9,0x3d; .long 0x53053053; 4: jmp 5f; .popsection\n"           \
  "5: leaq 3b(%%rip),%[t]; movq %[t],%%fs:8(%[area])\n"                        \
  "1: movl %%fs:4(%[area]),%k[t]; shlq %[shift],%[t]\n"

#define BENCH_UNCHECKED_INPUTS                                                 \
  [area] "r"(__rseq_offset), [base] "r"(slots.data()),                         \
      [shift] "i"(__builtin_ctzl(sizeof slots[0]))

namespace bench {

inline bool unchecked_can_run() { return __rseq_size != 0; }

template <class Slot> struct unchecked;

template <> struct unchecked<counter> {
  cpu_array<counter> slots;

  void add(long amount) {
    long t;
    asm volatile(BENCH_UNCHECKED_START "addq %[amount],(%[base],%[t]); 2:"
                 : [t] "=&r"(t)
                 : BENCH_UNCHECKED_INPUTS, [amount] "er"(amount)
                 : "memory", "cc");
  }
};

template <> struct unchecked<list> {
  cpu_array<list> slots;

  bool push(node *item) {
    long t, head;
    asm volatile(BENCH_UNCHECKED_START "movq (%[base],%[t]),%[head]\n"
                                       "movq %[head],(%[item])\n"
                                       "movq %[item],(%[base],%[t]); 2:"
                 : [t] "=&r"(t), [head] "=&r"(head)
                 : BENCH_UNCHECKED_INPUTS, [item] "r"(item)
                 : "memory", "cc");
    return true;
  }

  node *pop() {
    long t, next;
    node *item;
    asm volatile(BENCH_UNCHECKED_START "movq (%[base],%[t]),%[item]\n"
                                       "testq %[item],%[item]; jz 2f\n"
                                       "movq (%[item]),%[next]\n"
                                       "movq %[next],(%[base],%[t]); 2:"
                 : [t] "=&r"(t), [item] "=&r"(item), [next] "=&r"(next)
                 : BENCH_UNCHECKED_INPUTS
                 : "memory", "cc");
    return item;
  }
};

template <> struct unchecked<stack> {
  cpu_array<stack> slots;
  static_assert(sizeof slots[0] == 512, "a shift must find the slot");

  bool push(node *item) {
    long t, top;
    asm volatile goto(
        BENCH_UNCHECKED_START "addq %[base],%[t]; movq (%[t]),%[top]\n"
                              "cmpq %[depth],%[top]; je %l[full]\n"
                              "movq %[item],8(%[t],%[top],8)\n"
                              "incq %[top]; movq %[top],(%[t]); 2:"
        : [t] "=&r"(t), [top] "=&r"(top)
        : BENCH_UNCHECKED_INPUTS, [item] "r"(item), [depth] "i"(stack::depth)
        : "memory", "cc"
        : full);
    return true;
  full:
    return false;
  }

  node *pop() {
    long t, top;
    node *item;
    asm volatile goto(BENCH_UNCHECKED_START
                      "addq %[base],%[t]; movq (%[t]),%[top]\n"
                      "testq %[top],%[top]; jz %l[empty]\n"
                      "movq (%[t],%[top],8),%[item]\n"
                      "decq %[top]; movq %[top],(%[t]); 2:"
                      : [t] "=&r"(t), [top] "=&r"(top), [item] "=&r"(item)
                      : BENCH_UNCHECKED_INPUTS
                      : "memory", "cc"
                      : empty);
    return item;
  empty:
    return nullptr;
  }
};

} // namespace bench

#endif
#endif
