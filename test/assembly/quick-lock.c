// The locked backend's ordinary path has no frame, and orders as a lock must.
// DEFINE: %{compile} = %cc -O2 -S %s -o -
// RUN: %{compile} --target=x86_64-linux-gnu | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %{compile} --target=aarch64-linux-gnu -march=armv8.1-a | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: %{compile} --target=riscv64-linux-gnu | FileCheck %s --check-prefixes=CHECK,RISCV

int sched_getcpu(void);

__attribute__((rseq_critical)) void add(long *counts, long amount) {
  counts[sched_getcpu()] += amount;
}

// CHECK-LABEL: {{^}}add.rseq_locked:
// CHECK-NOT:   {{push|call|%rsp| sp,}}
// X86:         lock cmpxchgq
// ARM:         casal
// RISCV:       lr.d.aqrl
// Then the lock's attention, the commit, and the release.
// ARM:         ldar w
// ARM:         str x
// ARM:         stlr xzr
// RISCV:       fence rw, rw
// RISCV-NEXT:  lw
// RISCV-NEXT:  fence r, rw
// RISCV:       sd
// RISCV:       fence rw, w
// RISCV-NEXT:  sd zero
// X86:         movq $0, (
// CHECK-NOT:   {{push|call}}
// CHECK:       ret
