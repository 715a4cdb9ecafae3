// The one file that needs the plugin.
#include "hits.h"

#include <rseqcc/rseqcc.hpp>

static rseqcc::percpu<long> hits;

[[rseq::critical]] void count_hit() { hits.local() += 1; }

long total_hits() {
  long total = 0;
  for (const long &slot : hits)
    total += rseqcc::peek(slot);
  return total;
}
