// A run of pages, and a list of runs.
#ifndef RSEQCC_MALLOC_SPAN_HPP
#define RSEQCC_MALLOC_SPAN_HPP

#include "size_classes.hpp"

namespace rseqcc_malloc {

enum class span_state : uint8_t {
  clean,  // free, zero and not resident
  dirty,  // free and perhaps resident
  blocks, // cut into blocks of one class
  large,  // one allocation
};

struct span {
  span *previous;
  span *next;
  uint16_t pages;
  uint16_t free_blocks;
  span_state state;
  // A bit for each free block, so that the central heap never touches blocks.
  std::array<uint64_t, page_size / min_block_size / 64> free_bits;
};

class span_list {
public:
  [[nodiscard]] span *front() const { return head; }

  void push(span *item) {
    item->previous = nullptr;
    item->next = head;
    if (head)
      head->previous = item;
    head = item;
  }

  void remove(const span *item) {
    (item->previous ? item->previous->next : head) = item->next;
    if (item->next)
      item->next->previous = item->previous;
  }

private:
  span *head = nullptr;
};

} // namespace rseqcc_malloc

#endif
