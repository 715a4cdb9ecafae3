// The block sizes, and how many blocks of each move and wait together.
#ifndef RSEQCC_MALLOC_SIZE_CLASSES_HPP
#define RSEQCC_MALLOC_SIZE_CLASSES_HPP

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace rseqcc_malloc {

using std::size_t;

constexpr size_t kib = 1024;
constexpr size_t mib = 1024 * kib;

// The heap's unit of memory, and a multiple of every kernel's page size.
constexpr size_t page_size = 64 * kib;

constexpr size_t min_block_size = 16;
constexpr size_t max_block_size = 64 * kib;
constexpr size_t max_batch = 128;

// `unit` is a power of two.
constexpr size_t round_up(size_t size, size_t unit) {
  return (size + unit - 1) & ~(unit - 1);
}

constexpr unsigned floor_log2(size_t n) {
  return 63 - static_cast<unsigned>(__builtin_clzl(n));
}

// Classes go in steps of 16 bytes to 256, then in four steps per doubling. So a
// size that is a multiple of a power of two has a class that is one too.
constexpr size_t class_of(size_t size) {
  if (size <= 256)
    return size == 0 ? 1 : (size + 15) / 16;
  const size_t step_shift = floor_log2(size - 1) - 2;
  return (4 * step_shift) + ((size - 1) >> step_shift) - 11;
}

// The class of whatever is larger than a block. Nothing of it is cached.
constexpr size_t no_class = 0;
constexpr size_t class_count = class_of(max_block_size) + 1;

struct size_class {
  uint32_t size;
  uint32_t capacity;   // blocks in one CPU's cache, at most
  uint32_t batch;      // blocks moved to or from the central heap at once
  uint16_t span_pages; // pages in a span
  uint16_t span_blocks;
};

constexpr size_class describe_class(size_t size) {
  const size_t batch = std::clamp<size_t>(32 * kib / size, 2, max_batch);
  size_t pages = 1;
  while (pages * page_size < 4 * size ||
         pages * page_size % size > pages * page_size / 8)
    ++pages;
  return {static_cast<uint32_t>(size), static_cast<uint32_t>(2 * batch),
          static_cast<uint32_t>(batch), static_cast<uint16_t>(pages),
          static_cast<uint16_t>(pages * page_size / size)};
}

inline constexpr auto classes = [] {
  std::array<size_class, class_count> table{};
  for (size_t size = 16; size <= max_block_size; size += 16)
    if (class_of(size) != class_of(size + 1))
      table[class_of(size)] = describe_class(size);
  return table;
}();

// The commonest sizes find their class with one load and no arithmetic.
inline constexpr auto class_of_small = [] {
  std::array<uint8_t, kib + 1> table{};
  for (size_t size = 0; size < table.size(); ++size)
    table[size] = static_cast<uint8_t>(class_of(size));
  return table;
}();

} // namespace rseqcc_malloc

#endif
