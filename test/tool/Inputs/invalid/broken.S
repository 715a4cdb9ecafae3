// Each sequence breaks one rule, and is followed by what verify must say.
#include "../frame.S"

#if defined(__x86_64__)
#define CALL call
#define SYSTEM_CALL syscall
#define GROW_STACK subq $16, %rsp
#define LOAD_ADDRESS leaq 3b(%rip), %rax
#define STORE_ADDRESS movq %rax, %fs:8(%r8)
#define STORE_HALF movl %eax, %fs:8(%r8)
#define SPOIL_ADDRESS xorq %rsi, %rax
#define SPOIL_AREA movl $0, %r8d
#define IF_ZERO testq %rdx, %rdx; jz
#define ATOMIC_UPDATE addq %rsi, (%rdi)
#define NO_INSTRUCTION .byte 0x06
#elif defined(__aarch64__)
#define CALL bl
#define SYSTEM_CALL svc 0
#define GROW_STACK sub sp, sp, 16
#define LOAD_ADDRESS adrp x9, 3b; add x9, x9, :lo12:3b
#define STORE_ADDRESS str x9, [x8, 8]
#define STORE_HALF str w9, [x8, 8]
#define SPOIL_ADDRESS eor x9, x9, x1
#define SPOIL_AREA mov x8, 0
#define IF_ZERO cbz x2,
#define ATOMIC_UPDATE .arch_extension lse; stadd x1, [x0]
#define NO_INSTRUCTION .inst 0xffffffff
#else
#define CALL call
#define SYSTEM_CALL ecall
#define GROW_STACK addi sp, sp, -16
#define LOAD_ADDRESS lla t0, 3b
#define STORE_ADDRESS sd t0, 8(a7)
#define STORE_HALF sw t0, 8(a7)
#define SPOIL_ADDRESS xor t0, t0, a1
#define SPOIL_AREA li a7, 0
#define IF_ZERO beqz a2,
#define ATOMIC_UPDATE amoadd.d zero, a1, (a0)
#define NO_INSTRUCTION .long 0x0000007b
#endif

  .section __rseq_cs_ptr_array, "aw"
  .balign 8
wild_entry:
  .quad 0
// CHECK: wild_entry{{.*}}: error: this entry points at no descriptor [layout]

begin bad_version, "version=1"
  STORE
finish
// CHECK: __rseq_cs{{.*}}: error: the version is 1, not 0 [layout]

begin bad_flags, "flags=2"
  STORE
finish
// CHECK: __rseq_cs+0x20{{.*}}: error: the flags are 2, not 0 [layout]

begin start_in_data, "start=3b"
  STORE
finish
// CHECK: __rseq_cs+0x40{{.*}}: error: the start address is not in code [layout]

begin abort_in_data, "abort=3b"
  STORE
finish
// CHECK: __rseq_cs+0x60{{.*}}: error: the abort address is not in code [stub]

begin empty
finish
// CHECK: empty+{{.*}}: error: the range is empty [layout]

begin endless, "length=-1"
  STORE
finish
// CHECK: endless+{{.*}}: error: the abort stub is inside the range [stub]
// CHECK: endless+{{.*}}: error: the range runs past its section's end [layout]

begin split_commit, "length=1"
  STORE
finish
// CHECK: split_commit+{{.*}}: error: the range ends inside an instruction [layout]

begin junk
  NO_INSTRUCTION
finish
// CHECK: junk+{{.*}}: error: the range holds bytes that are no known instruction [layout]

begin unsigned_stub
  STORE
2:
  ret
  SIGNATURE
  nop
4:
  JUMP 5b
// CHECK: unsigned_stub+{{.*}}: error: the abort stub does not follow the signature 0x{{[0-9a-f]+}} [signature]

begin stub_inside
  JUMP 6f
  SIGNATURE
4:
  JUMP 5b
6:
  STORE
2:
  ret
// CHECK: stub_inside+{{.*}}: error: the abort stub is inside the range [stub]

function never_armed
  descriptor
  nop
1:
  STORE
finish
// CHECK: never_armed{{.*}}: error: the range does not directly follow a 64-bit store of its descriptor's address [arming]

function armed_early
  descriptor
  arm
  nop
1:
  STORE
finish
// CHECK: armed_early+{{.*}}: error: the range does not directly follow {{.*}} [arming]

function half_armed
  descriptor
  LOAD_ADDRESS
  STORE_HALF
1:
  STORE
finish
// CHECK: half_armed+{{.*}}: error: the range does not directly follow {{.*}} [arming]

function armed_with_another
  LOAD_ADDRESS
  descriptor
  STORE_ADDRESS
1:
  STORE
finish
// CHECK: armed_with_another+{{.*}}: error: the range is armed with __rseq_cs+0x180, but its descriptor is __rseq_cs+0x1a0 [arming]

function spoilt_on_one_path
  descriptor
  LOAD_ADDRESS
  IF_ZERO 6f
  SPOIL_ADDRESS
6:
  STORE_ADDRESS
1:
  STORE
finish
// CHECK: spoilt_on_one_path+{{.*}}: error: the value stored before the range is not known to be its descriptor's address [arming]

begin calls
  CALL _start
  STORE
finish
// CHECK: calls+{{.*}}: error: a call inside the range [call]

begin enters_kernel
  SYSTEM_CALL
  STORE
finish
// CHECK: enters_kernel+{{.*}}: error: a system call inside the range [call]

begin moves_stack
  GROW_STACK
  STORE
finish
// CHECK: moves_stack+{{.*}}: error: the stack pointer moves, and an abort does not restore it [stack]

begin retries_unarmed
  STORE
stub
  JUMP 1b
// CHECK: retries_unarmed+{{.*}}: error: a jump to the start of the range, which skips arming it [entry]

begin comes_back
  IF_ZERO 7f
6:
  STORE
finish
7:
  JUMP 6b
// CHECK: comes_back+{{.*}}: error: a jump into the middle of the range [entry]

begin entered_from_afar
  LOAD
6:
  STORE
finish
  .section .text.unlikely, "ax"
intruder:
#ifdef __riscv
  .option push
  .option norelax
  jump 6b, t0
  .option pop
#else
  JUMP 6b
#endif
// CHECK: intruder{{.*}}: error: a jump into the middle of the range [entry]
// CHECK-NEXT: entered_from_afar+0x

begin changes_input
  CHANGE_INPUT
  STORE
finish
// CHECK: changes_input+{{.*}}: error: input {{%rsi|x1|a1}} is overwritten, and an abort does not restore it [input]
// CHECK: changes_input+{{.*}}: note: it is used here after an abort

begin changes_area
  SPOIL_AREA
  STORE
finish
// CHECK: changes_area+{{.*}}: error: input {{%r8|x8|a7}} is overwritten{{.*}} [input]

begin restores_on_one_path
  CHANGE_INPUT
  STORE
stub
  IF_ZERO 5b
  RESTORE_INPUT
  JUMP 5b
// CHECK: restores_on_one_path+{{.*}}: error: input {{.*}} [input]

begin passes_changed_input
  CHANGE_INPUT
  STORE
stub
  CALL slow_path
  ret
function slow_path
  STORE
  ret
// CHECK: passes_changed_input+{{.*}}: error: input {{.*}} [input]
// CHECK: slow_path{{.*}}: note: it is used here after an abort

begin reloads_changed_input
  CHANGE_INPUT
  STORE
stub
  SPILL_INPUT
  RESTORE_INPUT
  RELOAD_INPUT
  JUMP 5b
// CHECK: reloads_changed_input+{{.*}}: error: input {{.*}} [input]

begin updates_early
  UPDATE
  LOAD
finish
// CHECK: updates_early+{{.*}}: error: this update is not the last instruction, so a restart would apply it twice [commit]

begin updates_in_one_instruction
  ATOMIC_UPDATE
  STORE
finish
// CHECK: updates_in_one_instruction+{{.*}}: error: this update is not the last {{.*}} [commit]

begin ends_late
  STORE
  nop
finish
// CHECK: ends_late+{{.*}}: error: the range goes on after its last store, so a restart could repeat a finished sequence [commit]

begin commits_on_two_paths
  IF_ZERO 6f
  STORE
  JUMP 2f
6:
  STORE
finish
// CHECK: commits_on_two_paths+{{.*}}: error: the range goes on after its last store{{.*}} [commit]

function misaligned
  .section .data.rel.misaligned, "aw"
  .balign 32
  .quad 0
misaligned_descriptor:
3:
  .quad 0, 1f, 2f-1f, 4f
  .text
  arm
1:
  STORE
finish
// CHECK: misaligned_descriptor{{.*}}: error: the descriptor is not aligned to 32 bytes [layout]

// CHECK: 31 sequences, 33 errors
