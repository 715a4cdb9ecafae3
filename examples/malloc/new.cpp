// The four C++ operators that reach the heap.
#include "heap.hpp"

#include <new>

using namespace rseqcc_malloc;

namespace {

template <class Attempt> void *retry_or_throw(Attempt attempt) {
  for (;;) {
    if (void *pointer = attempt())
      return pointer;
    const std::new_handler handler = std::get_new_handler();
    if (!handler)
      throw std::bad_alloc();
    handler();
  }
}

[[gnu::noinline]] void *new_slowly(size_t size) {
  return retry_or_throw([size] { return allocate_slowly(size); });
}

} // namespace

void *operator new(size_t size) { return allocate<new_slowly>(size); }

void *operator new(size_t size, std::align_val_t alignment) {
  return retry_or_throw(
      [=] { return allocate_aligned(size, static_cast<size_t>(alignment)); });
}

void operator delete(void *pointer) noexcept { release(pointer); }

void operator delete(void *pointer, std::align_val_t /*alignment*/) noexcept {
  release(pointer);
}
