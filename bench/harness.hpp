// Runs a workload on pinned threads, for bench/run to compare its variants.
#ifndef RSEQCC_BENCH_HARNESS_HPP
#define RSEQCC_BENCH_HARNESS_HPP

#include <rseqcc/rseqcc.hpp>

#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sched.h>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace bench {

// Makes every variant finish one operation before it starts the next.
inline void end_operation() { asm volatile("" ::: "memory"); }

// A variant that gets the wrong answer has no speed worth reporting.
inline void require(bool holds, const char *message) {
  if (holds)
    return;
  (void)std::fprintf(stderr, "benchmark failed: %s\n", message);
  std::_Exit(EXIT_FAILURE);
}

// The CPUs that the process could use before it pinned any thread.
inline const std::vector<int> &usable_cpus() {
  static const std::vector<int> cpus = [] {
    cpu_set_t set;
    require(sched_getaffinity(0, sizeof set, &set) == 0, "too many CPUs");
    std::vector<int> found;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
      if (CPU_ISSET(cpu, &set))
        found.push_back(cpu);
    return found;
  }();
  return cpus;
}

inline void pin_thread(int thread) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(usable_cpus()[thread % usable_cpus().size()], &set);
  require(sched_setaffinity(0, sizeof set, &set) == 0, "cannot pin a thread");
}

// Registers `row/variant` for 1 thread, one per CPU and 16 per CPU. Each run
// has a fresh Workload(threads), and every thread calls its run(state).
template <class Workload>
void compare(const std::string &row, const std::string &variant) {
  static std::unique_ptr<Workload> shared;
  const auto run = [](benchmark::State &state) {
    pin_thread(state.thread_index());
    shared->run(state);
  };
  auto *family =
      benchmark::RegisterBenchmark((row + "/" + variant).c_str(), run);
  family->Setup([](const benchmark::State &state) {
    shared = std::make_unique<Workload>(state.threads());
  });
  family->Teardown([](const benchmark::State &) { shared.reset(); });
  const int cpus = static_cast<int>(usable_cpus().size());
  for (const int threads : std::set<int>{1, cpus, 16 * cpus})
    family->Threads(threads);
}

inline int run_benchmarks(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return EXIT_FAILURE;
  // Until a second thread has existed, glibc's mutex skips its atomics.
  std::thread([] {}).join();
  benchmark::AddCustomContext("rseqcc_backend", rseqcc_backend());
  benchmark::AddCustomContext("compiler", __VERSION__);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return EXIT_SUCCESS;
}

} // namespace bench

#endif
