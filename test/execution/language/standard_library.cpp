// The standard library's vocabulary types and atomics inside a sequence.
// RUN: %check_cpp

#include "scenario.h"

#include <rseqcc/rseqcc.hpp>

#include <array>
#include <atomic>
#include <optional>
#include <utility>
#if __cplusplus >= 202002L
#include <bit>
#include <span>
#endif

namespace {

struct stack {
  std::array<int, 4> items;
  std::size_t size;
};
rseqcc::percpu<stack> stacks;
rseqcc::percpu<std::atomic<unsigned>> flags;
rseqcc::percpu<long> words;

[[rseq::critical]] bool push(int item) {
  auto &[items, size] = stacks.local();
  if (size == items.size())
    return false;
  rseqcc::stage(items[size], item);
  rseqcc::commit(size, size + 1, std::memory_order_release);
  return true;
}

[[rseq::critical]] std::optional<int> pop() {
  stack &local = stacks.local();
  if (local.size == 0)
    return std::nullopt;
  return local.items[--local.size];
}

[[rseq::critical]] std::pair<long, unsigned> exchange(long value) {
  return {std::exchange(words.local(), value), rseqcc::cpu()};
}

[[rseq::critical]] void lower_to(std::optional<long> bound) {
  words.local() = std::min(words.local(), bound.value_or(0));
}

[[rseq::critical]] void set_flag(unsigned flag) {
  std::atomic<unsigned> &local = flags.local();
  local.store(local.load(std::memory_order_acquire) | flag,
              std::memory_order_release);
}

[[rseq::critical]] void clear_flag(unsigned flag) {
  rseqcc::commit(flags.local(),
                 flags.local().load(std::memory_order_relaxed) & ~flag);
}

#if __cplusplus >= 202002L
[[rseq::critical]] std::size_t push_all(std::span<const int> batch) {
  stack &local = stacks.local();
  const std::span<int> room = std::span(local.items).subspan(local.size);
  const std::size_t moved = std::min(batch.size(), room.size());
  rseqcc::stage_copy(room.data(), batch.data(), moved * sizeof(int));
  local.size += moved;
  return moved;
}

[[rseq::critical]] void add_width(unsigned long value) {
  const std::atomic_ref<long> word(words.local());
  word.store(word.load(std::memory_order_relaxed) + std::bit_width(value),
             std::memory_order_release);
}

void check_cpp20() {
  const int batch[] = {5, 6, 7};
  EXPECT_EQ(push_all(batch), 3);
  EXPECT_EQ(push_all(batch), 1);
  EXPECT(pop() == 5);
  words[here] = 1;
  add_width(255);
  EXPECT_EQ(words[here], 9);
}
#endif

void scenario() {
  stacks[here].size = 0;
  for (int item = 0; item < 5; ++item)
    EXPECT_EQ(push(item), item < 4);
  for (int item = 3; item >= 0; --item)
    EXPECT(pop() == item);
  EXPECT(!pop());

  words[here] = 3;
  EXPECT(exchange(9) == std::pair(3L, here));
  lower_to(12);
  EXPECT_EQ(words[here], 9);
  lower_to(std::nullopt);
  EXPECT_EQ(words[here], 0);

  flags[here] = 1;
  set_flag(6);
  clear_flag(2);
  EXPECT_EQ(rseqcc::peek(flags[here]), 5);
#if __cplusplus >= 202002L
  check_cpp20();
#endif
}

} // namespace

int main() { check_scenario(scenario); }
