// The array, sized and nothrow operators. The standard has them call the four
// in new.cpp, which a program may replace; a file of their own keeps the
// compiler from inlining those.
#include <cstddef>
#include <new>

using std::align_val_t;
using std::nothrow_t;
using std::size_t;

namespace {

template <class Allocate> void *or_null(Allocate allocate) noexcept {
  try {
    return allocate();
  } catch (...) {
    return nullptr;
  }
}

} // namespace

void *operator new[](size_t size) { return operator new(size); }
void *operator new[](size_t size, align_val_t align) {
  return operator new(size, align);
}

void *operator new(size_t size, const nothrow_t &) noexcept {
  return or_null([=] { return operator new(size); });
}
void *operator new[](size_t size, const nothrow_t &) noexcept {
  return or_null([=] { return operator new[](size); });
}
void *operator new(size_t size, align_val_t align, const nothrow_t &) noexcept {
  return or_null([=] { return operator new(size, align); });
}
void *operator new[](size_t size, align_val_t align,
                     const nothrow_t &) noexcept {
  return or_null([=] { return operator new[](size, align); });
}

void operator delete(void *ptr, size_t) noexcept { operator delete(ptr); }
void operator delete(void *ptr, const nothrow_t &) noexcept {
  operator delete(ptr);
}
void operator delete(void *ptr, size_t, align_val_t align) noexcept {
  operator delete(ptr, align);
}
void operator delete(void *ptr, align_val_t align, const nothrow_t &) noexcept {
  operator delete(ptr, align);
}

void operator delete[](void *ptr) noexcept { operator delete(ptr); }
void operator delete[](void *ptr, size_t) noexcept { operator delete[](ptr); }
void operator delete[](void *ptr, const nothrow_t &) noexcept {
  operator delete[](ptr);
}
void operator delete[](void *ptr, align_val_t align) noexcept {
  operator delete(ptr, align);
}
void operator delete[](void *ptr, size_t, align_val_t align) noexcept {
  operator delete[](ptr, align);
}
void operator delete[](void *ptr, align_val_t align,
                       const nothrow_t &) noexcept {
  operator delete[](ptr, align);
}
