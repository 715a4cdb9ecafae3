// A reference count for a long-lived object that many CPUs use. It counts per
// CPU, where nobody can see zero, until its owner retires it. From then on it
// is one exact atomic count.
#ifndef RSEQCC_STRUCTURES_REF_COUNT_HPP
#define RSEQCC_STRUCTURES_REF_COUNT_HPP

#include <rseqcc/rseqcc.hpp>

#include <atomic>
#include <cassert>
#include <cstdint>

namespace rseqcc {

// Starts with one reference, the owner's, which only retire() gives up.
// Acquiring and releasing are safe in a signal handler.
class ref_count {
public:
  // The caller already holds a reference.
  void acquire() noexcept {
    if (!add_locally(1))
      exact_.fetch_add(1, std::memory_order_relaxed);
  }

  // Fails once the count is retired. The caller need hold no reference, but
  // must know that the count's own memory is still there.
  [[nodiscard]] bool try_acquire() noexcept { return add_locally(1); }

  // Returns true for the last reference, which is never before retire(). What
  // the other holders did is then visible to the caller.
  [[nodiscard]] bool release() noexcept {
    return !add_locally(-1) && release_exactly();
  }

  // Switches to the exact count and releases the owner's reference, with the
  // result of release(). Call it once. It pauses all CPUs.
  [[nodiscard]] bool retire() noexcept {
    {
      const pause all;
      assert(exact_.load(std::memory_order_relaxed) == per_cpu &&
             "a reference count is retired once");
      exact_.store(no_references + sum_parts(), std::memory_order_relaxed);
    }
    return release_exactly();
  }

  // The number of references at one instant during the call. It pauses all
  // CPUs.
  std::uint64_t count() const noexcept {
    const pause all;
    const std::uint64_t exact = exact_.load(std::memory_order_relaxed);
    return exact == per_cpu ? sum_parts() : exact - no_references;
  }

private:
  // The mode and the exact count share a word, so whoever sees the switch also
  // sees the count.
  static constexpr std::uint64_t per_cpu = 0, no_references = 1;

  // The mode is loaded on every attempt, so none commits after the switch.
  [[rseq::critical]] bool add_locally(std::int64_t change) noexcept {
    if (exact_.load(std::memory_order_relaxed) != per_cpu)
      return false;
    parts_.local() += static_cast<std::uint64_t>(change);
    return true;
  }

  bool release_exactly() noexcept {
    return exact_.fetch_sub(1, std::memory_order_acq_rel) == no_references + 1;
  }

  std::uint64_t sum_parts() const noexcept {
    std::uint64_t sum = 1;
    for (const std::uint64_t &part : parts_)
      sum += part;
    return sum;
  }

  std::atomic<std::uint64_t> exact_{per_cpu};
  percpu<std::uint64_t> parts_;
};

} // namespace rseqcc

#endif
