#include "central.hpp"

#include "locks.hpp"
#include "page_heap.hpp"
#include "system.hpp"

namespace rseqcc_malloc::central {
namespace {

constexpr size_t waiting_batches = 8;

struct alignas(64) class_heap {
  span_list spans; // those with a free block
  size_t span_count = 0;

  // Blocks wait here on their way from a CPU that frees to one that allocates.
  // Once the stack overflows the program is freeing in bulk, and it stays empty
  // until the next take, so as not to keep spans from becoming free.
  bool overflowed = false;
  size_t waiting_count = 0;
  std::array<void *, waiting_batches * max_batch> waiting{};
};

std::array<class_heap, class_count> heaps;

span *add_span(size_t id) {
  const auto [run, is_zero] = page_heap::allocate(classes[id].span_pages, id);
  if (!run)
    return nullptr;
  // A class of small blocks that has filled one span will likely fill the next.
  if (heaps[id].span_count++ != 0 && is_zero && classes[id].size <= 4 * kib)
    system::populate(start_of(run), run->pages * page_size);

  const size_t count = run->free_blocks = classes[id].span_blocks;
  std::fill_n(run->free_bits.begin(), count / 64, ~uint64_t{0});
  if (count % 64 != 0)
    run->free_bits[count / 64] = (uint64_t{1} << (count % 64)) - 1;
  heaps[id].spans.push(run);
  return run;
}

// Fills the batch from one span, in address order.
void take_from_span(size_t id, span *run, batch &taken) {
  const size_t size = classes[id].size;
  const size_t count =
      std::min<size_t>(run->free_blocks, classes[id].batch - taken.count);
  void **next = taken.blocks.data() + taken.count;
  void **const end = next + count;
  char *const start = start_of(run);
  for (size_t word = 0; next != end; ++word) {
    uint64_t bits = run->free_bits[word];
    for (; bits != 0 && next != end; bits &= bits - 1)
      *next++ = start + (((word * 64) + __builtin_ctzl(bits)) * size);
    run->free_bits[word] = bits;
  }
  taken.count += count;
  run->free_blocks -= count;
  if (run->free_blocks == 0)
    heaps[id].spans.remove(run);
}

void return_to_spans(size_t id, void *const *blocks, size_t count) {
  const size_class kind = classes[id];
  // Exact for the multiples of the size that a span holds.
  const size_t reciprocal = (UINT32_MAX / kind.size) + 1;
  for (size_t i = 0; i < count; ++i) {
    span *run = span_at(blocks[i]);
    const size_t offset = address_of(blocks[i]) - address_of(start_of(run));
    const size_t index = offset * reciprocal >> 32;
    const uint64_t bit = uint64_t{1} << (index % 64);
    if (class_at(blocks[i]) != id || index >= kind.span_blocks ||
        index * kind.size != offset || (run->free_bits[index / 64] & bit) != 0)
      system::fail("double free or invalid pointer");

    run->free_bits[index / 64] |= bit;
    if (run->free_blocks++ == 0)
      heaps[id].spans.push(run);
    if (run->free_blocks == kind.span_blocks) {
      heaps[id].spans.remove(run);
      --heaps[id].span_count;
      page_heap::release(run);
    }
  }
}

void return_waiting(size_t id) {
  class_heap &heap = heaps[id];
  return_to_spans(id, heap.waiting.data(), heap.waiting_count);
  heap.waiting_count = 0;
}

} // namespace

void take(size_t id, batch &taken) {
  const lock_guard guard(id);
  class_heap &heap = heaps[id];
  heap.overflowed = false;
  taken.count = std::min<size_t>(heap.waiting_count, classes[id].batch);
  heap.waiting_count -= taken.count;
  std::copy_n(heap.waiting.begin() + heap.waiting_count, taken.count,
              taken.blocks.begin());
  while (taken.count < classes[id].batch) {
    span *run = heap.spans.front();
    if (!run && taken.count == 0)
      run = add_span(id);
    if (!run)
      return;
    take_from_span(id, run, taken);
  }
}

void give(size_t id, const batch &given) {
  const lock_guard guard(id);
  class_heap &heap = heaps[id];
  if (heap.waiting_count + given.count > waiting_batches * classes[id].batch) {
    heap.overflowed = true;
    return_waiting(id);
  }
  if (heap.overflowed) {
    return_to_spans(id, given.blocks.data(), given.count);
    return;
  }
  std::copy_n(given.blocks.begin(), given.count,
              heap.waiting.begin() + heap.waiting_count);
  heap.waiting_count += given.count;
}

void trim() {
  for (size_t id = 1; id < class_count; ++id) {
    const lock_guard guard(id);
    return_waiting(id);
  }
}

} // namespace rseqcc_malloc::central
