// Hands out spans, merges free ones, and gives idle pages back to the system.
// Every function takes the page lock.
#ifndef RSEQCC_MALLOC_PAGE_HEAP_HPP
#define RSEQCC_MALLOC_PAGE_HEAP_HPP

#include "segment.hpp"

namespace rseqcc_malloc::page_heap {

constexpr size_t max_span_size = segment_size / 2;

struct allocation {
  span *run; // null when the system has no memory
  bool is_zero;
};

// Returns a span for blocks of class `id`, or with no_class a large one.
allocation allocate(size_t pages, size_t id);
void release(span *run);

// Changes a large span's length where it lies, if the pages after it allow.
bool resize(span *run, size_t pages);

// Gives back every free page. Returns whether there was one.
bool trim();

} // namespace rseqcc_malloc::page_heap

#endif
