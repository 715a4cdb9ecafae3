// Counts of events in a fixed number of buckets.
#ifndef RSEQCC_STRUCTURES_HISTOGRAM_HPP
#define RSEQCC_STRUCTURES_HISTOGRAM_HPP

#include <rseqcc/detail/take.hpp>
#include <rseqcc/rseqcc.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace rseqcc {

template <std::size_t Buckets> class histogram {
  static_assert(Buckets > 0, "a histogram needs a bucket");

public:
  using counts = std::array<std::uint64_t, Buckets>;

  // Counts one event; the last bucket takes all that lie beyond it. Safe in a
  // signal handler.
  void record(std::size_t bucket) noexcept {
    increment(bucket < Buckets ? bucket : Buckets - 1);
  }

  // Includes every event recorded before the call, and any of those recorded
  // beside it. The buckets are read one by one, not at one instant.
  counts read() const noexcept {
    counts sums{};
    for (const counts &part : parts_)
      for (std::size_t bucket = 0; bucket < Buckets; ++bucket)
        sums[bucket] += peek(part[bucket]);
    return sums;
  }

  // Takes the counts out. An event recorded beside the call is either in the
  // result or stays in the histogram.
  counts drain() noexcept {
    counts sums{};
    for (unsigned index = 0; index < parts_.size(); ++index) {
      if (is_empty(parts_[index]))
        continue;
      const pause guard(index);
      for (std::size_t bucket = 0; bucket < Buckets; ++bucket)
        sums[bucket] += detail::take(parts_[index][bucket]);
    }
    return sums;
  }

private:
  // data(), since a hardened operator[] would put a call in the sequence.
  [[rseq::critical]] void increment(std::size_t bucket) noexcept {
    ++parts_.local().data()[bucket];
  }

  static bool is_empty(const counts &part) noexcept {
    for (const std::uint64_t &count : part)
      if (peek(count) != 0)
        return false;
    return true;
  }

  percpu<counts> parts_;
};

} // namespace rseqcc

#endif
