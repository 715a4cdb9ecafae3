// Critical functions that several files define, and the linker merges.
#ifndef RSEQCC_TEST_INLINE_HPP
#define RSEQCC_TEST_INLINE_HPP

#include <rseqcc/rseqcc.hpp>

inline rseqcc::percpu<long> hits;

[[rseq::critical, gnu::noinline]] inline void hit() { ++hits.local(); }

// Inlined into functions that are merged, and into some that are not.
[[rseq::critical]] inline void hit_twice() { hits.local() += 2; }

[[gnu::noinline]] inline void hit_twice_indirectly() { hit_twice(); }

template <class T> struct Counter {
  // The instances for long and unsigned long have identical code.
  [[rseq::critical, gnu::noinline]] void add(T amount) {
    slots.local() += amount;
  }
  rseqcc::percpu<T> slots;
};

inline Counter<long> signed_hits;
inline Counter<unsigned long> unsigned_hits;

// What one round adds to `hits`.
constexpr long hits_per_round = 5;

[[gnu::always_inline]] inline void play_round() {
  hit();
  hit_twice();
  hit_twice_indirectly();
  signed_hits.add(-1);
  unsigned_hits.add(1);
}

void play_round_elsewhere();

#endif
