// Storage for per-CPU objects that are made and destroyed at run time.
#ifndef RSEQCC_DETAIL_STORAGE_H
#define RSEQCC_DETAIL_STORAGE_H

#include <rseqcc/detail/abi.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Returns a handle to zeroed slots, or 0 if there is no memory.
__attribute__((nothrow)) uintptr_t rseqcc_detail_allocate(size_t size,
                                                          size_t align);

// Frees what rseqcc_detail_allocate returned. Ignores 0, and the permanent
// storage that rseqcc_detail_slot gives.
__attribute__((nothrow)) void rseqcc_detail_free(uintptr_t handle);

// Whether all `size` bytes are zero, padding included.
__attribute__((nothrow)) bool rseqcc_detail_is_zero(const void *bytes,
                                                    size_t size);

// Ends the process, saying that an object found no storage.
__attribute__((nothrow, noreturn)) void rseqcc_detail_out_of_memory(void);

#ifdef __cplusplus
}
#endif

#endif
