// Correct sequences, many of which look like one of the broken ones.
#include "frame.S"

begin plain
  STORE
finish

begin read_only
  LOAD
finish

begin staged_without_commit
  STORE
  LOAD
finish

begin descriptor_in_data, "section=.data"
  STORE
finish

begin stub_in_another_section
  STORE
2:
  ret
  .section .text.unlikely, "ax"
  SIGNATURE
4:
#ifdef __riscv
  jump 5b, t0
#else
  JUMP 5b
#endif

// Unoptimised code spills registers that it will never use.
begin spills_dead_value
  CHANGE_INPUT
  STORE
stub
  SPILL_INPUT
  RESTORE_INPUT
  JUMP 5b

// Every attempt starts this place afresh.
begin updates_scratch
  STORE
  UPDATE
  STORE
finish

begin listed_twice
  STORE
finish
  .section __rseq_cs_ptr_array, "aw"
  .balign 8
  .quad 3b

#if defined(__x86_64__)
begin update_is_last
  addq %rsi, (%rdi)
finish

// The range changes its inputs, and the stub reloads them.
begin restores_inputs
6:
  movb (%rsi), %al
  movb %al, (%rdi)
  incq %rsi
  incq %rdi
  decq %rdx
  jnz 6b
  movq %r9, (%r10)
stub
  movq -8(%rsp), %rsi
  movq -16(%rsp), %rdi
  movq -24(%rsp), %rdx
  jmp 5b

begin false_dependencies
  xorl %ecx, %ecx
  sete %dl
  andl $1, %edx
  pxor %xmm14, %xmm14
  cvtsi2sdq %rsi, %xmm15
  vcvtsi2sd %rsi, %xmm13, %xmm13
  prefetcht0 (%rdi)
  mfence
  STORE
finish

// The same operand names another place once its register has changed.
begin stages_elsewhere
  movq %rdi, %rax
  movq (%rax), %rcx
  addq $8, %rax
  movq %rcx, (%rax)
  STORE
finish

// After an abort the branch is always taken, so the result is never stored.
begin result_in_arming_register
  movq (%rdi), %rax
  xorl %ecx, %ecx
  STORE
2:
  testl %ecx, %ecx
  jnz 5b
  movq %rax, (%rdx)
  ret
  SIGNATURE
4:
  movl $1, %ecx
  jmp 2b

begin stages_and_leaves
  testq %rsi, %rsi
  jz 6f
  movq %rsi, 8(%rdi)
  jmp 2f
6:
  STORE
finish

function hoisted_address
  descriptor
  leaq 3b(%rip), %r9
  movq %r9, %r10
  testq %rsi, %rsi
  jz 5f
  incq %rsi
5:
  movq %r10, %fs:8(%r8)
1:
  STORE
finish

function other_addressing
  descriptor
#ifdef __PIC__
  movq 3b@GOTPCREL(%rip), %rax
  movq %rax, %fs:8(%r8)
#else
  movq $3b, %fs:8(%r8)
#endif
1:
  STORE
finish

#elif defined(__aarch64__)
begin update_is_last
  ldar x10, [x0]
  add x10, x10, x1
  stlr x10, [x0]
finish

begin restores_inputs
6:
  ldrb w10, [x1], #1
  strb w10, [x0], #1
  subs x2, x2, #1
  b.ne 6b
  stp x3, x4, [x5]
stub
  ldp x0, x1, [sp]
  ldr x2, [sp, #16]
  b 5b

begin false_dependencies
  mov x10, xzr
  cmp x1, #0
  movk x10, #1, lsl #16
  prfm pldl1keep, [x0]
  dmb ish
  STORE
finish

// Both offsets are encoded as 1, in units of the access.
begin stages_elsewhere
  ldr x10, [x0, #8]
  str w10, [x0, #4]
  STORE
finish

begin result_in_arming_register
  ldr x9, [x0]
  mov x10, #0
  STORE
2:
  cbnz x10, 5b
  str x9, [x2]
  ret
  SIGNATURE
4:
  mov x10, #1
  b 2b

begin stages_and_leaves
  cbz x1, 6f
  str x1, [x0, #8]
  b 2f
6:
  STORE
finish

function hoisted_address
  descriptor
  adrp x9, 3b
  add x9, x9, :lo12:3b
  mov x11, x9
  cbz x1, 5f
  add x1, x1, #1
5:
  str x11, [x8, #8]
1:
  STORE
finish

// The word after the stub is data, though it reads as a jump into the range.
function other_addressing
  descriptor
  adr x9, 3b
  str x9, [x8, x7]
1:
  STORE
finish
  .long 0x17fffffc

#else
begin update_is_last
  ld t1, 0(a0)
  add t1, t1, a1
  fence rw, w
  sd t1, 0(a0)
finish

begin restores_inputs
6:
  lb t1, 0(a1)
  sb t1, 0(a0)
  addi a0, a0, 1
  addi a1, a1, 1
  addi a2, a2, -1
  bnez a2, 6b
  sd a3, 0(a4)
stub
  ld a0, 0(sp)
  ld a1, 8(sp)
  ld a2, 16(sp)
  j 5b

// The linker shortens this range.
begin false_dependencies
  mv t1, zero
  nop
  beqz a1, 6f
  tail plain
6:
  STORE
finish

begin stages_elsewhere
  ld a2, 8(a0)
  sd a2, 0(a0)
  STORE
finish

begin result_in_arming_register
  ld t0, 0(a0)
  li t1, 0
  STORE
2:
  bnez t1, 5b
  sd t0, 0(a2)
  ret
  SIGNATURE
4:
  li t1, 1
  j 2b

begin stages_and_leaves
  beqz a1, 6f
  sd a1, 8(a0)
  j 2f
6:
  STORE
finish

function hoisted_address
  descriptor
  lla t0, 3b
  mv t2, t0
  beqz a1, 5f
  addi a1, a1, 1
5:
  sd t2, 8(a7)
1:
  STORE
finish

function other_addressing
  descriptor
#ifdef __PIC__
  lga a5, 3b
#else
  lui a5, %hi(3b)
  addi a5, a5, %lo(3b)
#endif
  sd a5, 8(a4)
1:
  STORE
finish
#endif
