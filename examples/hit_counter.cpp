// A counter that every thread increments, with no atomic and no lock.
#include "timing.hpp"

#include <rseqcc/rseqcc.hpp>

#include <atomic>
#include <mutex>

rseqcc::percpu<long> hits;

[[rseq::critical]] void count_hit() { hits.local() += 1; }

long total_hits() {
  long total = 0;
  for (const long &part : hits)
    total += rseqcc::peek(part);
  return total;
}

int main() {
  std::printf("Hit counter, %d threads, %s backend\n", thread_count,
              rseqcc_backend());
  const double ours = run_threads([](long) { count_hit(); });
  bool exact = report("rseqcc", ours, total_hits(), total_calls, "hits");

  std::atomic<long> atomic_hits{0};
  const double atomic = run_threads(
      [&](long) { atomic_hits.fetch_add(1, std::memory_order_relaxed); });
  exact &= report("std::atomic", atomic, atomic_hits, total_calls, "hits");

  std::mutex mutex;
  long locked_hits = 0;
  const double locked = run_threads([&](long) {
    const std::lock_guard<std::mutex> lock(mutex);
    ++locked_hits;
  });
  exact &= report("std::mutex", locked, locked_hits, total_calls, "hits");

  report_gain(ours, atomic, "the atomic");
  report_gain(ours, locked, "the mutex");
  return exact ? 0 : 1;
}
