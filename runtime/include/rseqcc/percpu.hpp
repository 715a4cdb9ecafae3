// Per-CPU objects in C++. See docs/runtime.md.
#ifndef RSEQCC_PERCPU_HPP
#define RSEQCC_PERCPU_HPP

#include <rseqcc/critical.hpp>
#include <rseqcc/detail/slot_iterator.hpp>
#include <rseqcc/detail/slot_lifetime.hpp>

namespace rseqcc {

// What local() goes by: cpu() or cid().
struct by_cpu {};
struct by_cid {};

// One value-initialised T for each index.
//
// With a trivial T and static storage duration it is constant-initialised, gets
// its slots on first use and keeps them for good. Otherwise the constructor
// allocates them, and throws std::bad_alloc if it cannot.
template <class T, class Index = by_cpu> class percpu {
  static_assert(std::is_same_v<Index, by_cpu> || std::is_same_v<Index, by_cid>,
                "the second argument must be rseqcc::by_cpu or rseqcc::by_cid");

public:
  using value_type = T;
  using iterator = detail::slot_iterator<T>;
  using const_iterator = detail::slot_iterator<const T>;

  constexpr percpu()
      : handle_(detail::starts_as_zero<T> && __builtin_is_constant_evaluated()
                    ? 0
                    : detail::slot_lifetime<T>::create()) {}
  ~percpu() { detail::slot_lifetime<T>::destroy(handle_); }
  percpu(const percpu &) = delete;
  percpu &operator=(const percpu &) = delete;

  // The slot of this attempt's index. Only in a critical function.
  RSEQCC_DETAIL_WRAPPER T &local() noexcept { return *slot(local_index()); }
  RSEQCC_DETAIL_WRAPPER const T &local() const noexcept {
    return *slot(local_index());
  }

  // The slot of `index`, which is below size().
  RSEQCC_DETAIL_WRAPPER T &operator[](std::size_t index) noexcept {
    return *slot(index);
  }
  RSEQCC_DETAIL_WRAPPER const T &operator[](std::size_t index) const noexcept {
    return *slot(index);
  }

  std::size_t size() const noexcept { return cpu_count(); }

  iterator begin() noexcept { return {&handle_, 0}; }
  iterator end() noexcept { return {&handle_, size()}; }
  const_iterator begin() const noexcept { return {&handle_, 0}; }
  const_iterator end() const noexcept { return {&handle_, size()}; }

private:
  RSEQCC_DETAIL_WRAPPER static unsigned local_index() noexcept {
    if constexpr (std::is_same_v<Index, by_cid>)
      return cid();
    else
      return cpu();
  }

  RSEQCC_DETAIL_WRAPPER T *slot(std::size_t index) const noexcept {
    return static_cast<T *>(
        rseqcc_detail_slot(&handle_, sizeof(T), alignof(T), index));
  }

  mutable uintptr_t handle_;
};

} // namespace rseqcc

#endif
