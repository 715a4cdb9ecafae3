// The iterator of percpu<T>.
#ifndef RSEQCC_DETAIL_SLOT_ITERATOR_HPP
#define RSEQCC_DETAIL_SLOT_ITERATOR_HPP

#include <rseqcc/detail/abi.h>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace rseqcc::detail {

template <class T> class slot_iterator {
public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = std::remove_cv_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;

  slot_iterator() = default;
  slot_iterator(uintptr_t *handle, std::size_t index) noexcept
      : handle_(handle), index_(index) {}

  T *operator->() const noexcept {
    return static_cast<T *>(
        rseqcc_detail_slot(handle_, sizeof(T), alignof(T), index_));
  }
  T &operator*() const noexcept { return *operator->(); }

  slot_iterator &operator++() noexcept {
    ++index_;
    return *this;
  }
  slot_iterator operator++(int) noexcept { return {handle_, index_++}; }

  friend bool operator==(slot_iterator a, slot_iterator b) noexcept {
    return a.index_ == b.index_;
  }
  friend bool operator!=(slot_iterator a, slot_iterator b) noexcept {
    return !(a == b);
  }

private:
  uintptr_t *handle_ = nullptr;
  std::size_t index_ = 0;
};

} // namespace rseqcc::detail

#endif
