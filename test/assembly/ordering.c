// Memory order on the weakly ordered targets.
// RUN: %cc --target=aarch64-linux-gnu -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: %cc --target=riscv64-linux-gnu -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,RISCV
// RUN: %cc --target=x86_64-linux-gnu -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,X86

int sched_getcpu(void);

struct queue {
  long head, tail;
} *queues;

// CHECK-LABEL: relaxed:
// CHECK-NOT:   {{dmb|fence|stlr|ldar}}
// CHECK:       .Lrseqcc_end
__attribute__((rseq_critical)) void relaxed(void) {
  struct queue *own = &queues[sched_getcpu()];
  __atomic_store_n(&own->head, __atomic_load_n(&own->tail, __ATOMIC_RELAXED),
                   __ATOMIC_RELAXED);
}

// CHECK-LABEL: acquire_release:
// ARM:         ldar [[V:x[0-9]+]]
// ARM:         stlr [[V]]
// RISCV:       ld [[V:[a-z0-9]+]], 8(
// RISCV-NEXT:  fence r, rw
// RISCV-NEXT:  fence rw, w
// RISCV-NEXT:  sd [[V]]
// X86:         movq 8({{.*}}), [[V:%[a-z0-9]+]]
// X86-NEXT:    movq [[V]], (
// CHECK-NEXT:  .Lrseqcc_end
__attribute__((rseq_critical)) void acquire_release(void) {
  struct queue *own = &queues[sched_getcpu()];
  __atomic_store_n(&own->head, __atomic_load_n(&own->tail, __ATOMIC_ACQUIRE),
                   __ATOMIC_RELEASE);
}

// The commit stays last, and its fence follows the range.
// CHECK-LABEL: sequentially_consistent:
// ARM:         stlr
// RISCV:       fence rw, w
// RISCV-NEXT:  sd
// X86:         movq $1,
// CHECK-NEXT:  .Lrseqcc_end
// CHECK:       {{dmb ish$|fence rw, rw|mfence|lock}}
// CHECK:       ret
__attribute__((rseq_critical)) void sequentially_consistent(void) {
  __atomic_store_n(&queues[sched_getcpu()].head, 1, __ATOMIC_SEQ_CST);
}

// Two paths share one commit, with the stronger order.
// CHECK-LABEL: two_paths:
// CHECK:       .Lrseqcc_start
// ARM-NOT:     str
// ARM:         stlr
// RISCV-NOT:   sd
// RISCV:       fence rw, w
// RISCV-NEXT:  sd
// X86:         movq %{{[a-z0-9]+}}, (
// CHECK-NEXT:  .Lrseqcc_end
__attribute__((rseq_critical)) void two_paths(void) {
  struct queue *own = &queues[sched_getcpu()];
  if (own->head < own->tail)
    own->head++;
  else
    __atomic_store_n(&own->tail, 0, __ATOMIC_RELEASE);
}
