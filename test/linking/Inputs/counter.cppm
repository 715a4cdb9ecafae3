module;
#include <rseqcc/rseqcc.hpp>
export module counter;

export rseqcc::percpu<long> hits;

// Compiled with the module.
export [[rseq::critical]] void hit() { ++hits.local(); }

// Compiled again by whoever imports it.
export [[rseq::critical]] inline void hit_twice() { hits.local() += 2; }
export template <long Times> [[rseq::critical]] void hit_times() {
  hits.local() += Times;
}

export long total() {
  long sum = 0;
  for (const long slot : hits)
    sum += slot;
  return sum;
}
