// Memory comes from the system in aligned segments, each starting with a header
// that describes its pages. An address finds its header with a mask.
#ifndef RSEQCC_MALLOC_SEGMENT_HPP
#define RSEQCC_MALLOC_SEGMENT_HPP

#include "span.hpp"

namespace rseqcc_malloc {

constexpr size_t segment_size = 32 * mib;
constexpr size_t segment_pages = segment_size / page_size;

struct segment {
  // Indexed by class_index(). A segment touches only 512 of these bytes. The
  // rest cost no memory, save free() a mask, and spread segments over the sets
  // of the processor's cache.
  std::array<uint8_t, (size_t{1} << 32) / page_size> page_class;

  // The mapping's length if it holds one huge allocation, and otherwise 0.
  size_t huge_length;

  // Where a page's span starts: right for every page of a span of blocks, and
  // for the first and last page of any other.
  std::array<uint16_t, segment_pages> first_page;
  std::array<span, segment_pages> spans;
};

constexpr size_t header_size = round_up(sizeof(segment), page_size);
constexpr size_t header_pages = header_size / page_size;

inline uintptr_t address_of(const void *pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

// An allocation aligned to a whole segment starts just past it, hence the -1.
inline segment &segment_of(const void *pointer) {
  const uintptr_t start = (address_of(pointer) - 1) & ~(segment_size - 1);
  return *reinterpret_cast<segment *>(start);
}

inline char *start_of(segment &owner) {
  return reinterpret_cast<char *>(&owner);
}

inline size_t class_index(const void *pointer) {
  return static_cast<uint32_t>(address_of(pointer)) / page_size;
}

inline size_t class_at(const void *pointer) {
  return segment_of(pointer).page_class[class_index(pointer)];
}

inline span *span_at(const void *pointer) {
  segment &owner = segment_of(pointer);
  const size_t page = address_of(pointer) % segment_size / page_size;
  return &owner.spans[owner.first_page[page]];
}

inline size_t page_of(const span *run) {
  return static_cast<size_t>(run - segment_of(run).spans.data());
}

inline char *start_of(const span *run) {
  return start_of(segment_of(run)) + (page_of(run) * page_size);
}

} // namespace rseqcc_malloc

#endif
