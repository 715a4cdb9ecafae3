// What librseqcc_malloc.so offers beyond the standard functions.
#ifndef RSEQCC_MALLOC_H
#define RSEQCC_MALLOC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// rseqcc_backend() of the allocator's own, private copy of the runtime.
const char *rseqcc_malloc_backend(void);

// The bytes in all CPUs' caches. Each CPU's allocations wait while it is read.
size_t rseqcc_malloc_cached_bytes(void);

#ifdef __cplusplus
}
#endif

#endif
