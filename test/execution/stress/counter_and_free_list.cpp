// A hit counter and a free list stay exact under threads, migration and
// signals, on both backends. Without the attribute, the same code does not.
//
// RUN: %cxx -O2 %s %runtime -o %t
// RUN: %t
// RUN: env RSEQCC_BACKEND=locked %t
// RUN: %cxx -O0 %s %runtime -o %t.unoptimised
// RUN: %t.unoptimised
//
// RUN: %cxx -O0 -DRACY %s %runtime -o %t.racy
// RUN: not %t.racy counter 2>&1 | FileCheck %s --check-prefix=COUNTER
// RUN: not %t.racy list 2>&1 | FileCheck %s --check-prefix=LIST
// COUNTER: failed: counted is
// LIST: failed: {{.*(in_use|found)}}

#include "stress.h"

#include <rseqcc/rseqcc.hpp>

#ifdef RACY
#define MAYBE_CRITICAL
#define LOCAL(slots) (slots)[sched_getcpu()]
#define STRESS stress_once // which expects no aborts
#else
#define MAYBE_CRITICAL [[rseq::critical]]
#define LOCAL(slots) (slots).local()
#define STRESS stress
#endif

namespace {

struct chunk {
  chunk *next;
  std::atomic<bool> in_use;
};

rseqcc::percpu<unsigned long> hits;
rseqcc::percpu<chunk *> heads;

// A handler cannot call malloc, so new chunks come from here.
chunk arena[1 << 16];
std::atomic<unsigned> carved;

chunk *carve() {
  const unsigned index = carved++;
  EXPECT(index < COUNT_OF(arena));
  return &arena[index];
}

MAYBE_CRITICAL void hit() {
  unsigned long &count = LOCAL(hits);
  count = count + 1;
}

MAYBE_CRITICAL void push(chunk *item) {
  chunk *&head = LOCAL(heads);
  item->next = head;
  head = item;
}

MAYBE_CRITICAL chunk *pop() {
  chunk *&head = LOCAL(heads);
  chunk *item = head;
  if (!item)
    return carve();
  head = item->next;
  return item;
}

void check_counter() {
  const stress_totals totals = STRESS([](unsigned) { hit(); }, 200);
  unsigned long counted = 0;
  for (const unsigned long count : hits)
    counted += count;
  EXPECT_EQ(counted, totals.steps);
  printf("%s: %lu hits, %lu signals, %lu restarts\n", rseqcc_backend(), counted,
         totals.signals, totals.restarts);
}

// Returning the chunks in the order taken reorders the list, as ABA needs.
void borrow_two(unsigned) {
  chunk *const borrowed[] = {pop(), pop()};
  for (chunk *item : borrowed)
    EXPECT(!item->in_use.exchange(true));
  for (chunk *item : borrowed) {
    item->in_use.store(false, std::memory_order_relaxed);
    push(item);
  }
}

void check_list() {
  STRESS(borrow_two, 200);
  unsigned found = 0;
  for (chunk *head : heads)
    for (chunk *item = head; item; item = item->next, ++found)
      EXPECT(!item->in_use.exchange(true));
  EXPECT_EQ(found, carved.load());
}

} // namespace

int main(int argc, char **argv) {
  if (argc < 2 || strcmp(argv[1], "counter") == 0)
    check_counter();
  if (argc < 2 || strcmp(argv[1], "list") == 0)
    check_list();
}
