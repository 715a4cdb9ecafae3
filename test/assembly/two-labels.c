// A statement with two labels at the end of a function, as in this one's cold
// path, can send LLVM's branch folding round for ever.
//
// DEFINE: %{compile} = timeout 60 %cc -O2 -fPIC -S %s -o -
// RUN: %{compile} --target=x86_64-linux-gnu | FileCheck %s
// RUN: %{compile} --target=aarch64-linux-gnu | FileCheck %s
// RUN: %{compile} --target=riscv64-linux-gnu | FileCheck %s

int sched_getcpu(void);

__attribute__((rseq_critical)) _Bool fill_if_empty(void **slots, void *item) {
  void **slot = &slots[sched_getcpu()];
  if (*slot)
    return 0;
  *slot = item;
  return 1;
}

// CHECK: {{^}}fill_if_empty:
// CHECK: {{^}}fill_if_empty.rseq_cold:
