// One global lock and up to 256 threads, with and without time slice extension.
// It needs only the runtime, so that it also runs as a static program in a
// guest.
#include "plain_spin_lock.hpp"

#include <rseqcc/detail/statistics.h>
#include <rseqcc/runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace {

using clock_type = std::chrono::steady_clock;
using plain = bench::plain_spin_lock<bench::relax>;

constexpr int rounds = 3;
constexpr int work_inside = 100;
constexpr int work_outside = 100;

// Keeps its request while it spins.
class request_once {
public:
  void lock() {
    rseqcc_slice_begin();
    lock_.lock();
  }
  void unlock() {
    lock_.unlock();
    rseqcc_slice_end();
  }

private:
  plain lock_;
};

[[noreturn]] void fail(const char *message) {
  (void)std::fprintf(stderr, "error: %s\n", message);
  std::exit(EXIT_FAILURE);
}

void work(int turns) {
  for (int i = 0; i < turns; ++i)
    asm volatile("" ::: "memory");
}

struct totals {
  double seconds = 0;
  unsigned long operations = 0;
  unsigned long grants = 0;
  unsigned long yields = 0;
};

template <class Lock>
void contend(int threads, std::chrono::milliseconds length, totals &sum) {
  alignas(64) Lock lock;
  unsigned long guarded = 0;
  alignas(64) std::atomic<unsigned long> operations{0};
  std::promise<clock_type::time_point> go;
  const std::shared_future<clock_type::time_point> deadline = go.get_future();

  // Each thread watches the clock itself: one that stopped them all would have
  // to wait its turn behind the spinners.
  const auto run = [&, deadline] {
    unsigned long mine = 0;
    const clock_type::time_point end = deadline.get();
    for (; mine % 64 != 0 || clock_type::now() < end; ++mine) {
      work(work_outside);
      const std::lock_guard guard(lock);
      work(work_inside);
      ++guarded;
    }
    operations += mine;
  };
  std::vector<std::thread> team(threads);
  for (std::thread &thread : team)
    thread = std::thread(run);

  const unsigned long grants = rseqcc_detail_slice_grants();
  const unsigned long yields = rseqcc_detail_slice_yields();
  const auto start = clock_type::now();
  go.set_value(start + length);
  for (std::thread &thread : team)
    thread.join();
  if (guarded != operations)
    fail("an update was lost");
  sum.seconds +=
      std::chrono::duration<double>(clock_type::now() - start).count();
  sum.operations += guarded;
  sum.grants += rseqcc_detail_slice_grants() - grants;
  sum.yields += rseqcc_detail_slice_yields() - yields;
}

void compare(int threads, std::chrono::milliseconds length) {
  struct {
    const char *name;
    decltype(contend<plain>) *run;
    totals sum;
  } variants[] = {{"plain spin lock", contend<plain>, {}},
                  {"request once", contend<request_once>, {}},
                  {"rseqcc::spin_lock", contend<rseqcc::spin_lock>, {}},
                  {"std::mutex", contend<std::mutex>, {}}};
  for (int round = 0; round < rounds; ++round)
    for (auto &variant : variants)
      variant.run(threads, length, variant.sum);

  const auto rate = [](const totals &sum) {
    return double(sum.operations) / sum.seconds;
  };
  for (const auto &[name, run, sum] : variants)
    std::printf("| %7d | %-17s | %12.0f | %8.2f | %6lu | %6lu |\n", threads,
                name, rate(sum), rate(sum) / rate(variants[0].sum), sum.grants,
                sum.yields);
  (void)std::fflush(stdout);
}

// An emulator spends the default grant just returning to the program.
void set_grant_length(const char *nanoseconds) {
  if (!(std::ofstream("/sys/kernel/debug/rseq/slice_ext_nsec")
        << nanoseconds << std::flush))
    fail("cannot set the length of a grant: that needs root, debugfs, the "
         "extension, and 5000 to 50000 nanoseconds");
}

} // namespace

int main(int argc, char **argv) {
  char *rest = nullptr;
  const long length = argc > 1 ? std::strtol(argv[1], &rest, 10) : 200;
  if (argc > 3 || length < 1 || length > 60000 || (rest && *rest))
    fail("the arguments are [MILLISECONDS [GRANT_NANOSECONDS]], and a round "
         "lasts 1 to 60000 milliseconds");
  if (argc > 2)
    set_grant_length(argv[2]);
  std::printf(
      "The extension is %s: %s.\n%d interleaved rounds of %ld ms.\n\n"
      "| threads | lock              | operations/s | to plain | grants | "
      "yields |\n"
      "| ------: | ----------------- | -----------: | -------: | -----: | "
      "-----: |\n",
      rseqcc_slice_active() ? "active" : "not active", rseqcc_slice_reason(),
      rounds, length);
  for (const int threads : {1, 4, 16, 64, 256})
    compare(threads, std::chrono::milliseconds(length));
}
