// A sum that is cheap to change and costs one load per CPU to read.
#ifndef RSEQCC_STRUCTURES_COUNTER_HPP
#define RSEQCC_STRUCTURES_COUNTER_HPP

#include <rseqcc/detail/take.hpp>
#include <rseqcc/rseqcc.hpp>

#include <cstdint>

namespace rseqcc {

class counter {
public:
  // Safe in a signal handler. The sum wraps round modulo 2^64.
  [[rseq::critical]] void add(std::int64_t amount = 1) noexcept {
    parts_.local() += static_cast<std::uint64_t>(amount);
  }

  // Includes every add that happened before the call, and any of those that run
  // beside it. If some amounts are negative, the result may therefore be a
  // value that the sum never had.
  std::int64_t read() const noexcept {
    std::uint64_t sum = 0;
    for (const std::uint64_t &part : parts_)
      sum += peek(part);
    return static_cast<std::int64_t>(sum);
  }

  // Takes the sum out of the counter. An add that runs beside the call is
  // either in the result or stays in the counter.
  std::int64_t drain() noexcept {
    std::uint64_t sum = 0;
    for (unsigned index = 0; index < parts_.size(); ++index) {
      if (peek(parts_[index]) == 0)
        continue;
      const pause guard(index);
      sum += detail::take(parts_[index]);
    }
    return static_cast<std::int64_t>(sum);
  }

private:
  percpu<std::uint64_t> parts_;
};

} // namespace rseqcc

#endif
