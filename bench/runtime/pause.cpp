// What an empty pause costs its holder, and a worker that is counting on
// another CPU. The worker's loss is the counting time that it falls behind by,
// against an undisturbed spell just before.
#include "../harness.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace {

using clock_type = std::chrono::steady_clock;
using microseconds = std::chrono::duration<double, std::micro>;

// Rounds are short, so that most of them see no other disturbance.
constexpr int rounds = 1001;
constexpr int pauses_per_round = 4;
constexpr microseconds gap{50};

rseqcc::percpu<long> counter;
std::atomic<bool> stopping;

[[rseq::critical]] void count() { ++counter.local(); }

unsigned worker_cpu() { return bench::usable_cpus()[1]; }

void work() {
  bench::pin_thread(1);
  while (!stopping.load(std::memory_order_relaxed))
    count();
}

struct spell {
  double elapsed; // microseconds
  double in_action;
  double counted;
};

spell time_spell(void (*action)()) {
  const long before = rseqcc::peek(counter[worker_cpu()]);
  const auto start = clock_type::now();
  microseconds in_action{};
  for (int i = 0; i < pauses_per_round; ++i) {
    const auto begun = clock_type::now();
    action();
    const auto ended = clock_type::now();
    in_action += ended - begun;
    while (clock_type::now() - ended < gap)
      ;
  }
  return {microseconds(clock_type::now() - start).count(), in_action.count(),
          double(rseqcc::peek(counter[worker_cpu()]) - before)};
}

double median(std::vector<double> values) {
  bench::require(!values.empty(), "the worker never ran");
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

struct variant {
  const char *name;
  void (*action)();
  std::vector<double> holder = {};
  std::vector<double> worker = {};

  void measure() {
    const spell calm = time_spell([] {});
    const spell disturbed = time_spell(action);
    if (calm.counted == 0) // The worker was not running.
      return;
    const double counting = disturbed.counted * calm.elapsed / calm.counted;
    holder.push_back((disturbed.in_action - calm.in_action) / pauses_per_round);
    worker.push_back((disturbed.elapsed - counting) / pauses_per_round);
  }
};

} // namespace

int main(int argc, char **) {
  bench::require(argc == 1, "it takes no arguments");
  if (bench::usable_cpus().size() < 2) {
    std::puts("Pauses: skipped, because that needs two CPUs.");
    return 0;
  }
  variant variants[] = {
      {"own index", [] { const rseqcc::pause guard(bench::usable_cpus()[0]); }},
      {"worker's index", [] { const rseqcc::pause guard(worker_cpu()); }},
      {"all indices", [] { const rseqcc::pause guard; }},
      {"fence", rseqcc::fence},
  };
  std::thread worker(work);
  bench::pin_thread(0);
  for (int round = 0; round < rounds; ++round)
    for (variant &each : variants)
      each.measure();
  stopping = true;
  worker.join();

  std::printf("Microseconds for each pause, the median of %d rounds.\n\n"
              "| %-6s backend | holder | worker's loss |\n"
              "| -------------- | -----: | ------------: |\n",
              rounds, rseqcc_backend());
  for (const variant &each : variants)
    std::printf("| %-14s | %6.1f | %13.1f |\n", each.name, median(each.holder),
                median(each.worker));
  std::puts("");
}
