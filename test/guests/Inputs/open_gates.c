// Lets a program with one thread run its generated assembly under qemu-user,
// where the runtime would only ever choose the locked copy. It fills in the
// area and opens one gate, as the kernel and the runtime would. With one thread
// and no signals, nothing needs restarting.
//
// Link with --wrap=rseqcc_detail_enter and --wrap=rseqcc_detail_leave.

#include "check.h"

#include <rseqcc/detail/abi.h>

enum { most_first_uses = 4 };

extern _Thread_local char rseqcc_detail_area[];
extern uint64_t rseqcc_detail_cpu_gates[], rseqcc_detail_cid_gates[];

static unsigned only_index, cold_calls;

// Every cold call then reaches the wrapper, which counts it.
static void hide_locks(uint64_t *gates) {
  *(uint64_t *)((uintptr_t)gates + RSEQCC_DETAIL_LOCK_COUNT_OFFSET) = 0;
}

__attribute__((constructor)) static void open_gates(void) {
  EXPECT(!backend_is_rseq());
  only_index = pin_to_cpu(1);
  memcpy(rseqcc_detail_area + RSEQCC_DETAIL_CPU_ID_OFFSET, &only_index,
         sizeof only_index);
  *(uint64_t *)((uintptr_t)rseqcc_detail_cid_gates +
                RSEQCC_DETAIL_CID_FIELD_OFFSET) = RSEQCC_DETAIL_CPU_ID_OFFSET;
  rseqcc_detail_cpu_gates[only_index] = rseqcc_detail_cid_gates[only_index] =
      ((uint64_t)only_index << RSEQCC_DETAIL_SLOT_SHIFT) - RSEQCC_DETAIL_READY;
  hide_locks(rseqcc_detail_cpu_gates);
  hide_locks(rseqcc_detail_cid_gates);
}

int __wrap_rseqcc_detail_enter(void) {
  ++cold_calls;
  return (int)only_index;
}

void __wrap_rseqcc_detail_leave(void) {}

// Only a per-CPU object's first use may have left the fast path.
__attribute__((destructor)) static void expect_that_assembly_ran(void) {
  EXPECT(cold_calls <= most_first_uses);
}
