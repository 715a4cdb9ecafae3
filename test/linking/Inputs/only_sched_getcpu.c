// A critical function that calls nothing of ours.
#define _GNU_SOURCE
#include <rseqcc/rseqcc.h>

#include <sched.h>

long hits[CPU_SETSIZE];

__attribute__((rseq_critical)) void hit(void) { ++hits[sched_getcpu()]; }
