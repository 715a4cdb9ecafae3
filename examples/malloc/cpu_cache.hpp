// Each CPU's free blocks: a list for every size class `id`. These are the
// allocator's fast paths.
#ifndef RSEQCC_MALLOC_CPU_CACHE_HPP
#define RSEQCC_MALLOC_CPU_CACHE_HPP

#include "size_classes.hpp"

#include <rseqcc/rseqcc.hpp>

namespace rseqcc_malloc::cpu_cache {

// A block records how many more fit above it. That bounds the list with no
// counter to update: the commit is one pointer, known without arithmetic.
struct free_block {
  free_block *next;
  size_t room;
};
static_assert(sizeof(free_block) <= min_block_size);

using free_lists = std::array<free_block *, class_count>;

// Hidden, so that the fast paths need not load its address.
[[gnu::visibility("hidden"),
  clang::no_destroy]] inline rseqcc::percpu<free_lists> caches;

// Returns a cached block, or else what if_empty(argument) does.
template <void *(&if_empty)(size_t)>
[[rseq::critical]] inline void *pop(size_t id, size_t argument) {
  free_block *&top = caches.local()[id];
  free_block *block = top;
  if (__builtin_expect(block == nullptr, 0))
    return if_empty(argument);
  top = block->next;
  return block;
}

// Caches a block, or calls otherwise(pointer) if its list is empty or full.
template <void (&otherwise)(void *)>
[[rseq::critical]] inline void push(size_t id, void *pointer) {
  free_block *&top = caches.local()[id];
  free_block *below = top;
  if (__builtin_expect(below == nullptr || below->room == 0, 0))
    return otherwise(pointer);
  auto *block = static_cast<free_block *>(pointer);
  block->room = below->room - 1;
  block->next = below;
  top = block;
}

// Fetches a batch from the central heap, returns one block and caches the rest.
// Returns null if the system has no memory.
void *refill(size_t id);

// Caches a block that push() would not: it starts a list, or makes room by
// sending a batch to the central heap.
void insert(size_t id, void *pointer);

// Sends every CPU's blocks to the central heap.
void drain();

// Counts the bytes in all caches, pausing one CPU at a time.
size_t cached_bytes();

} // namespace rseqcc_malloc::cpu_cache

#endif
