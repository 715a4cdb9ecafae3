// Finds the thread's rseq area, and registers one where libc does not.
#ifndef RSEQCC_AREA_H
#define RSEQCC_AREA_H

#include "gates.h"
#include "thread.h"

#pragma GCC visibility push(hidden)

// Whether libc registers threads.
bool rseqcc_libc_has_area(void);

// Whether libc registers them with only the original 32 bytes.
bool rseqcc_libc_area_is_short(void);

// Points generated code at libc's area, if there is one, and at the field that
// holds the concurrency id.
void rseqcc_locate_area(void);

// Whether the kernel fills in, or reads, the area's bytes before `end`.
bool rseqcc_kernel_knows_area_to(size_t end);

// Registers the runtime's own area and unregisters it. Returns 0 or an errno
// value. Signals must be blocked.
int rseqcc_try_registration(void);

// Registers the calling thread if it is not, and returns whether it now is.
bool rseqcc_register_thread(void);

// The same, unless the caller looks like a signal handler.
bool rseqcc_register_thread_cautiously(void);

// Registers, or unregisters, any area. Returns 0 or an errno value.
int rseqcc_call_rseq(volatile struct rseq_area *area, bool unregister);

#pragma GCC visibility pop

// The area in use for this thread. It may be unregistered.
static inline volatile struct rseq_area *rseqcc_area(void) {
  const uintptr_t own = (uintptr_t)&rseqcc_thread.area;
  return (volatile struct rseq_area *)(own + rseqcc_area_distance());
}

static inline bool rseqcc_is_registered(void) {
  return rseqcc_area()->cpu_id >= 0;
}

#endif
