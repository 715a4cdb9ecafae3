// Assembler macros for the parts that every hand-written sequence has.
// A sequence runs from label 1 to label 2. Its descriptor is label 3, its abort
// stub label 4, and a retry starts at label 5.

.macro function name
  .text
  .type \name, %function
\name:
5:
.endm

.macro descriptor version=0, flags=0, start=1f, length=2f-1f, abort=4f, section=__rseq_cs
  .pushsection \section, "aw"
  .balign 32
3:
  .long \version, \flags
  .quad \start, \length, \abort
  .popsection
.endm

#if defined(__x86_64__)
#define JUMP jmp
#define SIGNATURE .byte 0x0f, 0xb9, 0x3d; .long 0x53053053
.macro arm
  leaq 3b(%rip), %rax
  movq %rax, %fs:8(%r8)
.endm
#elif defined(__aarch64__)
#define JUMP b
#define SIGNATURE .inst 0xd428bc00
.macro arm
  adrp x9, 3b
  add x9, x9, :lo12:3b
  str x9, [x8, #8]
.endm
#else
#define JUMP j
#define SIGNATURE .long 0xf1401073
.macro arm
  lla t0, 3b
  sd t0, 8(a7)
.endm
#endif

.macro begin name, field
  function \name
  descriptor \field
  arm
1:
.endm

// Returns, and opens the abort stub.
.macro stub
2:
  ret
  SIGNATURE
4:
.endm

.macro finish
  stub
  JUMP 5b
.endm

// STORE stores the second argument, the "input", through the first. LOAD loads
// through the first into a temporary. UPDATE adds the input to that place.
#if defined(__x86_64__)
#define LOAD movq (%rdi), %rcx
#define STORE movq %rsi, (%rdi)
#define UPDATE LOAD; addq %rsi, %rcx; movq %rcx, (%rdi)
#define CHANGE_INPUT incl %esi
#define RESTORE_INPUT movq %r9, %rsi
#define SPILL_INPUT movq %rsi, 16(%rsp)
#define RELOAD_INPUT movq 16(%rsp), %rsi
#elif defined(__aarch64__)
#define LOAD ldr x10, [x0]
#define STORE str x1, [x0]
#define UPDATE LOAD; add x10, x10, x1; str x10, [x0]
#define CHANGE_INPUT add w1, w1, 1
#define RESTORE_INPUT mov x1, x19
#define SPILL_INPUT str x1, [sp, 16]
#define RELOAD_INPUT ldr x1, [sp, 16]
#else
#define LOAD ld t1, 0(a0)
#define STORE sd a1, 0(a0)
#define UPDATE LOAD; add t1, t1, a1; sd t1, 0(a0)
#define CHANGE_INPUT addiw a1, a1, 1
#define RESTORE_INPUT mv a1, s1
#define SPILL_INPUT sd a1, 16(sp)
#define RELOAD_INPUT ld a1, 16(sp)
#endif

.section .note.GNU-stack, "", %progbits
.text
.globl _start
_start:
#ifdef __riscv
  .weak __global_pointer$
  .option push
  .option norelax
#ifndef __PIC__
  lla gp, __global_pointer$
#endif
  .option pop
#endif
  ret
