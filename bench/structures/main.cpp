// Compares each ready-made structure with what is usually written instead, also
// in the uses where per-CPU data gains little or loses.
#include "../harness.hpp"
#include "usual.hpp"

#include <rseqcc/structures/array_stack.hpp>
#include <rseqcc/structures/counter.hpp>
#include <rseqcc/structures/free_list.hpp>
#include <rseqcc/structures/histogram.hpp>
#include <rseqcc/structures/object_pool.hpp>
#include <rseqcc/structures/ref_count.hpp>
#include <rseqcc/structures/trace_ring.hpp>

#include <functional>
#include <string_view>

using namespace bench;
using benchmark::DoNotOptimize;

namespace {

struct alignas(64) node : rseqcc::free_list_node {
  node *next;
};

struct record {
  std::uint64_t words[4];
};

// Every thread repeats Step()(structure, turn) on one shared structure.
template <class Structure, class Step> struct repeating {
  Structure structure;
  Step step;

  explicit repeating(int threads) : step(threads) {}

  void run(benchmark::State &state) {
    step.prepare(structure, state.thread_index());
    std::size_t turn = 0;
    [[clang::code_align(64)]] for ([[maybe_unused]] auto iteration : state) {
      step(structure, turn++);
      end_operation();
    }
  }
};

struct simple_step {
  explicit simple_step(int) {}
  template <class Structure> void prepare(Structure &, int) {}
};

struct add : simple_step {
  using simple_step::simple_step;
  template <class S> void operator()(S &counter, std::size_t) { counter.add(); }
};

struct record_event : simple_step {
  using simple_step::simple_step;
  template <class S> void operator()(S &histogram, std::size_t turn) {
    histogram.record(turn * 7 % 64);
  }
};

struct pop_and_push {
  std::vector<node> nodes;

  explicit pop_and_push(int threads) : nodes(threads) {}
  template <class S> void prepare(S &list, int thread) {
    require(list.push(nodes[thread]), "a free list is full");
  }
  template <class S> void operator()(S &list, std::size_t) {
    node *item = list.pop();
    end_operation();
    require(item && list.push(*item), "a node was lost");
  }
};

struct move_batch : simple_step {
  using simple_step::simple_step;
  static constexpr std::size_t size = 16;
  template <class S> void operator()(S &stack, std::size_t) {
    static const std::uint64_t in[size] = {};
    std::uint64_t out[size];
    // Hidden from the optimiser, as the size of a real batch is.
    std::size_t count = size;
    DoNotOptimize(count);
    require(stack.push_batch(in, count) == size &&
                stack.pop_batch(out, count) == size,
            "a batch was cut short");
    DoNotOptimize(out);
  }
};

struct create_and_destroy : simple_step {
  using simple_step::simple_step;
  template <class S> void operator()(S &pool, std::size_t) {
    record *object = pool.create();
    DoNotOptimize(object);
    pool.destroy(object);
  }
};

// A thread that finds its ring full drains all of them, so the time includes
// the consumer's.
struct append : simple_step {
  using simple_step::simple_step;
  std::mutex consumer;
  template <class S> void operator()(S &ring, std::size_t turn) {
    while (!ring.append(record{{turn, turn, turn, turn}})) {
      const std::lock_guard<std::mutex> lock(consumer);
      ring.drain([](record each) { DoNotOptimize(each); });
    }
  }
};

struct acquire_and_release : simple_step {
  using simple_step::simple_step;
  template <class S> void operator()(S &count, std::size_t) {
    count.acquire();
    end_operation();
    require(!count.release(), "the owner's reference was lost");
  }
};

struct hash_and_add : simple_step {
  using simple_step::simple_step;
  char key[1024] = {};
  template <class S> void operator()(S &counter, std::size_t) {
    std::size_t hash = std::hash<std::string_view>()({key, sizeof key});
    DoNotOptimize(hash);
    counter.add();
  }
};

struct add_and_read : simple_step {
  using simple_step::simple_step;
  template <class S> void operator()(S &counter, std::size_t) {
    counter.add();
    require(counter.read() > 0, "an add was lost");
  }
};

struct add_and_drain : simple_step {
  using simple_step::simple_step;
  template <class S> void operator()(S &counter, std::size_t) {
    counter.add();
    std::int64_t sum = counter.drain();
    DoNotOptimize(sum);
  }
};

struct create_and_retire : simple_step {
  using simple_step::simple_step;
  template <class S> void operator()(S &, std::size_t) {
    S count;
    DoNotOptimize(count);
    require(count.retire(), "an unused count was not the last");
  }
};

template <class Step, class PerCpu, class Usual> void row(const char *name) {
  compare<repeating<PerCpu, Step>>(name, "rseqcc");
  compare<repeating<Usual, Step>>(name, "usual");
}

template <class Step> void counter_row(const char *name) {
  row<Step, rseqcc::counter, usual::counter>(name);
}

template <class Step> void ref_count_row(const char *name) {
  row<Step, rseqcc::ref_count, usual::ref_count>(name);
}

} // namespace

int main(int argc, char **argv) {
  counter_row<add>("counter: add");
  row<record_event, rseqcc::histogram<64>, usual::histogram<64>>(
      "histogram: record");
  row<pop_and_push, rseqcc::free_list<node, 64>, usual::free_list<node>>(
      "free_list: pop and push");
  row<move_batch, rseqcc::array_stack<std::uint64_t, 512>,
      usual::array_stack<std::uint64_t>>("array_stack: push and pop 16");
  row<create_and_destroy, rseqcc::object_pool<record, 64>,
      usual::object_pool<record>>("object_pool: create and destroy");
  row<append, rseqcc::trace_ring<record, 1024>,
      usual::trace_ring<record, 1024>>("trace_ring: append and consume");
  ref_count_row<acquire_and_release>("ref_count: acquire and release");

  counter_row<hash_and_add>("counter: hash 1 KiB and add");
  counter_row<add_and_read>("counter: add and read");
  counter_row<add_and_drain>("counter: add and drain");
  ref_count_row<create_and_retire>("ref_count: create and retire");
  return run_benchmarks(argc, argv);
}
