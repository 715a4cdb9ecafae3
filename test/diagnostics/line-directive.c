// A position is reported even in a file that does not exist.
// RUN: not %cc -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: generated.y:71:{{[0-9]+}}: error: the index does not reach
// CHECK: generated.y:2147483001:{{[0-9]+}}: error: the index does not reach

int sched_getcpu(void);
long counts[16];

#line 70 "generated.y"
__attribute__((rseq_critical)) void count(void) {
  counts[sched_getcpu() % 16]++;
}

#line 2147483000
__attribute__((rseq_critical)) void count_far_down(void) {
  counts[sched_getcpu() % 16]++;
}
