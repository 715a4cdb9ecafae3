// Process-wide counts of rare events, for tests and benchmarks.
#ifndef RSEQCC_DETAIL_STATISTICS_H
#define RSEQCC_DETAIL_STATISTICS_H

#ifdef __cplusplus
extern "C" {
#endif

// Attempts that failed on a registered thread at an open gate. They are aborts,
// but for three at the first use of each global object.
unsigned long rseqcc_detail_restarts(void);

// Time slice grants still running when their request was dropped.
unsigned long rseqcc_detail_slice_grants(void);

// Those of them that, by the kernel's word, our yield ended.
unsigned long rseqcc_detail_slice_yields(void);

#ifdef __cplusplus
}
#endif

#endif
