// The locked backend against the sharded spin lock that one would write by
// hand. Run it with RSEQCC_BACKEND=locked.
#include "../harness.hpp"
#include "plain_spin_lock.hpp"

#include <mutex>

namespace {

class ours {
public:
  [[rseq::critical]] void add() { ++slots_.local(); }

  long total() const {
    long sum = 0;
    for (const long slot : slots_)
      sum += slot;
    return sum;
  }

private:
  rseqcc::percpu<long> slots_;
};

// Its waiters yield, or they would spin through whole time slices.
class sharded_spin_lock {
public:
  void add() {
    shard &mine = shards_[(sched_getcpu)()];
    const std::lock_guard guard(mine.lock);
    ++mine.value;
  }

  long total() const {
    long sum = 0;
    for (const shard &each : shards_)
      sum += each.value;
    return sum;
  }

private:
  struct alignas(64) shard {
    bench::plain_spin_lock<sched_yield> lock;
    long value = 0;
  };
  std::vector<shard> shards_{rseqcc::cpu_count()};
};

template <class Counter, unsigned Objects> class adding {
public:
  explicit adding(int) {}
  ~adding() {
    long total = 0;
    for (const Counter &counter : counters_)
      total += counter.total();
    bench::require(total == expected_, "an update was lost");
  }

  void run(benchmark::State &state) {
    unsigned turn = 0;
    for ([[maybe_unused]] auto _ : state) {
      counters_[turn++ % Objects].add();
      bench::end_operation();
    }
    expected_ += state.iterations();
  }

private:
  Counter counters_[Objects];
  std::atomic<long> expected_{0};
};

template <unsigned Objects> void compare(const char *row) {
  bench::compare<adding<ours, Objects>>(row, "rseqcc");
  bench::compare<adding<sharded_spin_lock, Objects>>(row, "sharded spin lock");
}

} // namespace

int main(int argc, char **argv) {
  compare<1>("add, one object");
  compare<16>("add, 16 objects");
  return bench::run_benchmarks(argc, argv);
}
