#include <rseqcc/rseqcc.h>

#ifndef STEP
#define STEP 1
#endif

struct pair {
  long near, padding[8], far;
};
RSEQCC_PERCPU(struct pair, pairs);

__attribute__((rseq_critical)) void count(void) {
  RSEQCC_LOCAL(pairs).near += STEP;
#ifdef TWO_STORES
  RSEQCC_LOCAL(pairs).far += STEP;
#endif
}
