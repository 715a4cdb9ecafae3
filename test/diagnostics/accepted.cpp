// Functions near the edge of a rule, which must compile.
// RUN: %verify
// expected-no-diagnostics

#include <rseqcc/rseqcc.hpp>

#include <algorithm>
#include <cassert>
#include <optional>
#include <stdexcept>
#include <utility>

using rseqcc::commit;
using rseqcc::cpu;

struct node {
  node *next;
  long value;
};
struct slot {
  long count;
  long items[8];
  long other;
  node *head;
};
rseqcc::percpu<slot> slots;
node *refill();
void use(node *);
thread_local long per_thread;
long limit;

[[rseq::critical]] long read_after_commit() {
  slot &s = slots.local();
  if (s.count < 8)
    s.count++;
  return s.count + s.other;
}

[[rseq::critical]] long guarded_read_after_commit(long *out) {
  slot &s = slots.local();
  s.count--;
  *out = s.other;
  return s.head ? s.head->value : 0;
}

[[rseq::critical]] void pop_or_refill() {
  slot &s = slots.local();
  node *n = s.head;
  if (n)
    commit(s.head, n->next);
  else
    n = refill();
  n->value = 0;
  use(n);
}

[[rseq::critical]] void pop_perhaps_null() {
  slot &s = slots.local();
  node *n = s.head;
  if (n)
    s.head = n->next;
  use(n);
}

[[rseq::critical]] long take_all_and_walk() {
  slot &s = slots.local();
  node *n = s.head;
  commit(s.head, nullptr);
  long sum = 0;
  for (; n; n = n->next)
    sum += std::exchange(n->value, 0);
  return sum;
}

[[rseq::critical]] bool unlink(long value) {
  for (node **link = &slots.local().head; *link; link = &(*link)->next) {
    node *candidate = *link;
    if (candidate->value == value) {
      *link = candidate->next;
      return true;
    }
  }
  return false;
}

[[rseq::critical]] void result_on_every_path(long *out) {
  slot &s = slots.local();
  if (s.count == 0) {
    *out = -1;
    return;
  }
  *out = s.items[s.count - 1];
  s.count--;
}

[[rseq::critical]] void optional_result(long *out) {
  slot &s = slots.local();
  assert(s.count >= 0);
  if (out)
    *out = s.count;
  s.count = 0;
}

static std::optional<long> try_take(slot &s) {
  if (s.count == 0)
    return std::nullopt;
  return s.items[--s.count];
}
[[rseq::critical]] long flag_from_helper() {
  slot &s = slots.local();
  if (const auto item = try_take(s))
    return *item;
  s.other++;
  return -1;
}

[[rseq::critical]] void smaller_of_slot_and_global() {
  slot &s = slots.local();
  s.count = std::min(s.other, limit);
}

struct batch {
  long count;
  long items[8];
};
[[rseq::critical]] batch returned_in_memory() {
  batch taken{};
  slot &s = slots.local();
  for (; taken.count < s.count; ++taken.count)
    taken.items[taken.count] = s.items[taken.count];
  s.count = 0;
  return taken;
}

[[rseq::critical]] void throws_in_epilogue() {
  slot &s = slots.local();
  if (s.count == 8)
    throw std::length_error("full");
  s.count++;
}

[[rseq::critical]] void thread_local_first() {
  const long &amount = per_thread;
  slots.local().count += amount;
}

struct alignas(8) statistics {
  unsigned most, count;
};
[[rseq::critical]] void conditional_neighbour(statistics *all, unsigned value) {
  statistics &own = all[cpu()];
  if (value > own.most)
    own.most = value;
  own.count++;
}

struct list {
  node *head;
  unsigned length;
};
rseqcc::percpu<list> lists;
[[rseq::critical]] void neighbours_and_padding(node *n) {
  n->next = lists.local().head;
  lists.local().head = n;
  lists.local().length++;
}

[[rseq::critical]] bool mixed_signs(int amount) {
  auto &own = reinterpret_cast<unsigned long &>(slots.local().count);
  unsigned long sum;
  if (__builtin_add_overflow(own, amount, &sum))
    return false;
  own = sum;
  return true;
}

long rows[3][1024];
[[rseq::critical]] void row_for_each_cpu() {
  rows[0][cpu()] = rows[1][cpu()] + rows[2][cpu()];
}

[[rseq::critical]] unsigned only_the_index() { return cpu(); }

// Clang makes a second, deleting destructor that only calls this one.
struct counted {
  [[rseq::critical]] virtual ~counted() { slots.local().count--; }
};
counted *make_counted() { return new counted; }

struct request {
  char text[32];
  long seen;
};
[[rseq::critical]] void copy_beside_a_result(request *r, unsigned long bytes) {
  slot &s = slots.local();
  r->seen = s.count;
  rseqcc::stage_copy(s.items, r->text, bytes & 31);
  s.count++;
}

[[rseq::critical]] void staged_by_a_walking_pointer(const long *from) {
  slot &s = slots.local();
  for (long *to = s.items; to != s.items + s.other; ++to)
    rseqcc::stage(*to, *from++);
  s.count++;
}

[[rseq::critical]] void other_member_of_each(node *nodes, int n) {
  slot &s = slots.local();
  for (int i = 0; i < n; ++i)
    nodes[i].value = nodes[i].next != nullptr;
  s.count++;
}

// The test is copied for each way into it, and its address is used later.
struct alignas(4) halves {
  unsigned short low, high;
};
[[rseq::critical]] void after_copied_test(halves *all, unsigned long least) {
  halves &own = all[cpu()];
  if (limit)
    least = 0;
  if (*static_cast<volatile unsigned short *>(&own.high) >= least) {
    own.low = 1;
    own.high = 2;
  }
}
