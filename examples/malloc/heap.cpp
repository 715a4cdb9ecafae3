#include "heap.hpp"

#include "central.hpp"
#include "locks.hpp"
#include "page_heap.hpp"
#include "system.hpp"

#include <cerrno>
#include <cstring>

namespace rseqcc_malloc {
namespace {

// Larger objects would overflow a pointer difference.
constexpr size_t max_size = PTRDIFF_MAX;

// Libraries that start before this one may allocate, so the slow paths ask too.
[[gnu::constructor]] void start() { guard_against_fork(); }

void *out_of_memory() {
  errno = ENOMEM;
  return nullptr;
}

// Calls `attempt`, and once more if emptying the caches might help.
template <class Attempt> void *insist(Attempt attempt) {
  guard_against_fork();
  if (void *pointer = attempt())
    return pointer;
  trim();
  void *pointer = attempt();
  return pointer ? pointer : out_of_memory();
}

[[gnu::noinline]] void *refill(size_t id) noexcept {
  return insist([id] { return cpu_cache::refill(id); });
}

size_t pages_for(size_t size) { return round_up(size, page_size) / page_size; }

void *allocate_large(size_t size, bool zeroed) {
  const auto [run, is_zero] = page_heap::allocate(pages_for(size), no_class);
  if (!run)
    return nullptr;
  if (zeroed && !is_zero)
    std::memset(start_of(run), 0, size);
  return start_of(run);
}

// A huge allocation has a mapping of its own, behind an almost empty header.
void *allocate_huge(size_t size, size_t alignment) {
  const size_t offset =
      std::min(round_up(header_size, alignment), segment_size);
  const size_t length = offset + round_up(size, page_size);
  segment *mapping = system::map(length, alignment);
  if (!mapping)
    return nullptr;
  mapping->huge_length = length;
  return start_of(*mapping) + offset;
}

void *resize_huge(void *pointer, size_t size) {
  segment *mapping = &segment_of(pointer);
  const size_t offset = address_of(pointer) - address_of(mapping);
  const size_t length = offset + round_up(size, page_size);
  if (length != mapping->huge_length)
    mapping = system::remap(mapping, mapping->huge_length, length);
  if (!mapping)
    return nullptr;
  mapping->huge_length = length;
  return start_of(*mapping) + offset;
}

[[gnu::noinline]] void *allocate_pages(size_t size, size_t alignment,
                                       bool zeroed) noexcept {
  if (size > max_size)
    return out_of_memory();
  return insist([=] {
    return size <= page_heap::max_span_size && alignment <= page_size
               ? allocate_large(size, zeroed)
               : allocate_huge(size, alignment);
  });
}

span *large_span_at(const void *pointer) {
  span *run = span_at(pointer);
  if (run->state != span_state::large || start_of(run) != pointer)
    system::fail("double free or invalid pointer");
  return run;
}

// Returns the allocation's new address, or null if it has to be copied.
void *resize(void *pointer, size_t size) {
  if (const size_t id = class_at(pointer); id != no_class) {
    const size_t usable = classes[id].size;
    return size <= usable && size + min_block_size > usable / 2 ? pointer
                                                                : nullptr;
  }
  if (size <= max_block_size || size > max_size)
    return nullptr;
  if (segment_of(pointer).huge_length != 0)
    return resize_huge(pointer, size);
  return size <= page_heap::max_span_size &&
                 page_heap::resize(large_span_at(pointer), pages_for(size))
             ? pointer
             : nullptr;
}

} // namespace

[[gnu::noinline]] void *allocate_slowly(size_t size) noexcept {
  if (size > max_block_size)
    return allocate_pages(size, page_size, false);
  const size_t id = class_of(size);
  return cpu_cache::pop<refill>(id, id);
}

[[gnu::noinline]] void release_slowly(void *pointer) noexcept {
  segment &owner = segment_of(pointer);
  if (const size_t id = class_at(pointer); id != no_class)
    cpu_cache::insert(id, pointer);
  else if (owner.huge_length != 0)
    system::unmap(&owner, owner.huge_length);
  else
    page_heap::release(large_span_at(pointer));
}

void *allocate_zeroed(size_t size) noexcept {
  if (size > max_block_size)
    return allocate_pages(size, page_size, true);
  void *pointer = allocate(size);
  return pointer ? std::memset(pointer, 0, size) : nullptr;
}

void *allocate_aligned(size_t size, size_t alignment) noexcept {
  size = std::max<size_t>(size, 1);
  if (size > max_block_size || alignment > max_block_size)
    return allocate_pages(size, alignment, false);
  return allocate(round_up(size, alignment));
}

void *reallocate(void *pointer, size_t size) noexcept {
  if (void *resized = resize(pointer, size))
    return resized;
  const size_t old_size = usable_size(pointer);
  void *moved = allocate(size);
  if (!moved)
    return size <= old_size ? pointer : nullptr;
  std::memcpy(moved, pointer, std::min(size, old_size));
  release(pointer);
  return moved;
}

size_t usable_size(const void *pointer) {
  if (const size_t id = class_at(pointer); id != no_class)
    return classes[id].size;
  const segment &owner = segment_of(pointer);
  if (owner.huge_length != 0)
    return address_of(&owner) + owner.huge_length - address_of(pointer);
  return large_span_at(pointer)->pages * page_size;
}

bool trim() {
  cpu_cache::drain();
  central::trim();
  return page_heap::trim();
}

} // namespace rseqcc_malloc
