// What a critical function written in C++ can say. See docs/language.md.
#ifndef RSEQCC_CRITICAL_HPP
#define RSEQCC_CRITICAL_HPP

#include <rseqcc/detail/markers.h>

#include <atomic>
#include <cstddef>
#include <type_traits>

namespace rseqcc {
namespace detail {

template <class T> struct stored {
  static_assert(std::is_trivially_copyable_v<T>,
                "only a trivially copyable value can be committed or staged");
  using type = T;
};
template <class T> struct stored<std::atomic<T>> : stored<T> {
  static_assert(sizeof(std::atomic<T>) == sizeof(T));
};

// The value that a place of type T holds.
template <class T> using stored_t = typename stored<std::remove_cv_t<T>>::type;

} // namespace detail

// The index of this attempt: the CPU that the thread runs on.
RSEQCC_DETAIL_WRAPPER unsigned cpu() noexcept { return rseqcc_detail_cpu(); }

// The index of this attempt: an id that stays low when few threads run.
RSEQCC_DETAIL_WRAPPER unsigned cid() noexcept { return rseqcc_detail_cid(); }

// Stores `value` as the sequence's last and deciding step. `order` must be a
// constant.
template <class T>
RSEQCC_DETAIL_WRAPPER void
commit(T &place, const detail::stored_t<T> &value,
       std::memory_order order = std::memory_order_relaxed) noexcept {
  rseqcc_detail_commit(__builtin_addressof(place), __builtin_addressof(value),
                       sizeof(T), alignof(T), static_cast<int>(order));
}

// Stores `value` before the commit. A restart does not undo it.
template <class T>
RSEQCC_DETAIL_WRAPPER void stage(T &place,
                                 const detail::stored_t<T> &value) noexcept {
  rseqcc_detail_stage(__builtin_addressof(place), __builtin_addressof(value),
                      sizeof(T), alignof(T));
}

// Stages a copy of `bytes` bytes. The two ranges must not overlap.
RSEQCC_DETAIL_WRAPPER void stage_copy(void *to, const void *from,
                                      std::size_t bytes) noexcept {
  rseqcc_detail_stage(to, from, bytes, 1);
}

// Reads a committed word from any CPU, untorn, with acquire order.
template <class T>
RSEQCC_DETAIL_WRAPPER detail::stored_t<T> peek(const T &place) noexcept {
  using value = detail::stored_t<T>;
  static_assert(sizeof(T) <= 8 && alignof(T) >= sizeof(T),
                "peek reads one aligned word of up to 8 bytes");
  alignas(T) unsigned char bytes[sizeof(T)];
  __atomic_load(reinterpret_cast<const volatile value *>(&place),
                reinterpret_cast<value *>(bytes), __ATOMIC_ACQUIRE);
  return __builtin_bit_cast(value, bytes);
}

} // namespace rseqcc

#endif
