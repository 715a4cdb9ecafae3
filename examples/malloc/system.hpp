// What the heap asks of the kernel. Nothing here locks or changes errno.
#ifndef RSEQCC_MALLOC_SYSTEM_HPP
#define RSEQCC_MALLOC_SYSTEM_HPP

#include "segment.hpp"

namespace rseqcc_malloc::system {

// Maps `length` zeroed bytes that start at a segment boundary and whose next
// boundary is a multiple of `alignment`. Returns null if the kernel refuses.
segment *map(size_t length, size_t alignment = segment_size);

// Changes a mapping's length, moving it if need be, or returns null.
segment *remap(segment *mapping, size_t old_length, size_t length);

void unmap(void *start, size_t length);

// Faults pages in with one call, which is cheaper than one fault for each.
void populate(void *start, size_t length);

// Gives pages back but keeps their addresses. They read as zero afterwards.
void discard(void *start, size_t length);

// Ends a program that has misused the heap.
[[noreturn]] void fail(const char *message);

} // namespace rseqcc_malloc::system

#endif
