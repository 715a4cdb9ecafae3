// The shape that the kernel requires, on each target and at each level.
// RUN: %cc --target=x86_64-linux-gnu -O0 -S %s -o - | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %cc --target=x86_64-linux-gnu -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %cc --target=x86_64-linux-gnu -O2 -fno-pic -S %s -o - | FileCheck %s --check-prefix=ABSOLUTE
// RUN: %cc --target=aarch64-linux-gnu -O0 -S %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: %cc --target=aarch64-linux-gnu -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: %cc --target=riscv64-linux-gnu -O0 -S %s -o - | FileCheck %s --check-prefixes=CHECK,RISCV
// RUN: %cc --target=riscv64-linux-gnu -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,RISCV

int sched_getcpu(void);

__attribute__((rseq_critical)) void add(long *counts, long amount) {
  counts[sched_getcpu()] += amount;
}

// CHECK-LABEL: add:
// The arming store is the last instruction before the range.
// X86:        leaq .Lrseqcc_descriptor[[N:[0-9]+]](%rip), [[D:%[a-z0-9]+]]
// X86-NEXT:   movq [[D]], %fs:8([[AREA:%[a-z0-9]+]])
// ARM:        add [[D:x[0-9]+]], [[D]], :lo12:.Lrseqcc_descriptor[[N:[0-9]+]]
// ARM-NEXT:   mrs [[AREA:x[0-9]+]], TPIDR_EL0
// ARM-NEXT:   add [[AREA]], [[AREA]],
// ARM-NEXT:   str [[D]], [[[AREA]], #8]
// RISCV:      auipc [[D:[a-z0-9]+]], %pcrel_hi(.Lrseqcc_descriptor[[N:[0-9]+]])
// RISCV:      add [[AREA:[a-z0-9]+]], tp,
// RISCV-NEXT: sd [[D]], 8([[AREA]])
// CHECK-NEXT: .Lrseqcc_start[[N]]:
// X86-NEXT:   movzwl %fs:4([[AREA]]),
// ARM-NEXT:   ldrh w{{[0-9]+}}, [[[AREA]], #4]
// RISCV-NEXT: lhu {{[a-z0-9]+}}, 4([[AREA]])

// The gate, and then the commit as the last instruction.
// X86:        jb [[COLD:.LBB[0-9_]+]]
// X86-NEXT:   addq %{{[a-z0-9]+}}, (%{{[a-z0-9]+}},%{{[a-z0-9]+}},8)
// ARM:        cbz x{{[0-9]+}}, [[COLD:.LBB[0-9_]+]]
// ARM:        str x
// RISCV:      beqz {{[a-z0-9]+}}, [[COLD:.LBB[0-9_]+]]
// RISCV:      sd
// CHECK-NEXT: .Lrseqcc_end[[N]]:

// CHECK:      .section __rseq_cs_ptr_array,"aw"
// CHECK:      .section __rseq_cs,"aw"
// CHECK-NEXT: .p2align 5
// CHECK:      {{.quad|.xword}} .Lrseqcc_start[[N]]
// CHECK-NEXT: {{.quad|.xword}} .Lrseqcc_end[[N]]-.Lrseqcc_start[[N]]
// CHECK-NEXT: {{.quad|.xword}} .Lrseqcc_abort[[N]]

// The signature comes straight before the stub.
// X86:        .section .text.unlikely,"ax"
// X86:        .long 1392848979
// ARM:        .inst 0xd428bc00
// RISCV:      .section .text.unlikely,"ax"
// RISCV:      .word 4047507571
// CHECK-NEXT: .type add.rseq_abort.[[N]],
// CHECK-NEXT: add.rseq_abort.[[N]]:
// CHECK-NEXT: .Lrseqcc_abort[[N]]:
// CHECK-NEXT: {{jmp|b|jump}} [[COLD]]

// ABSOLUTE:      movq $.Lrseqcc_descriptor0, %fs:8(
// ABSOLUTE-NEXT: .Lrseqcc_start0:
