// RUN: not %cc -fplugin-arg-rseqcc-bogus -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ARGUMENT
// ARGUMENT: error: unknown rseqcc plugin argument 'bogus'

// RUN: not %cc --target=i386-linux-gnu -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: not %cc --target=aarch64_be-linux-gnu -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: not %cc --target=x86_64-freebsd -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: critical functions are not supported on target
// TARGET: note: rseqcc supports 64-bit little-endian Linux on

// RUN: not %cc --target=riscv64-linux-gnu -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=PAIR
// PAIR: error: second per-CPU store on one path
// PAIR: note: on RISC-V, one commit covers at most 8 aligned bytes

// RUN: %cc --target=x86_64-linux-gnu -O2 -Rpass=rseqcc -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=REMARK

int sched_getcpu(void);

struct pair {
  _Alignas(16) long long first;
  long long second;
} pairs[1024];

__attribute__((rseq_critical)) void set(long long value) {
  struct pair *own = &pairs[sched_getcpu()];
  own->first = value;
  // REMARK: command-line.c:[[@LINE+1]]:{{[0-9]+}}: remark: sequence of 8 instructions in 'set' commits 16 bytes here
  own->second = value;
}
