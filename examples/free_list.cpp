// A free list for each CPU. Threads take a node, allocating one if the list is
// empty, and put it back. A final walk accounts for every node.
#include "timing.hpp"

#include <rseqcc/rseqcc.hpp>

#include <atomic>
#include <mutex>
#include <utility>

struct node {
  node *next;
  long uses;
};

std::atomic<long> allocated;

[[gnu::noinline]] node *allocate() {
  ++allocated;
  return new node{};
}

rseqcc::percpu<node *> heads;

[[rseq::critical]] void push(node *item) {
  node *&head = heads.local();
  item->next = head; // the caller's memory: a restart may write it again
  head = item;       // the only per-CPU store, so it is the commit
}

[[rseq::critical]] node *pop() {
  node *&head = heads.local();
  node *item = head;
  if (!item)
    return allocate(); // leaves the sequence: an ordinary call, made once
  head = item->next;
  return item;
}

// For comparison, one list behind a mutex.
std::mutex mutex;
node *locked_head;

void locked_push(node *item) {
  const std::lock_guard<std::mutex> lock(mutex);
  item->next = std::exchange(locked_head, item);
}

node *locked_pop() {
  const std::lock_guard<std::mutex> lock(mutex);
  return locked_head ? std::exchange(locked_head, locked_head->next)
                     : allocate();
}

// Frees the nodes of lists that are no longer in use. A node handed to two
// threads at once would have lost a use.
struct census {
  long nodes = 0, uses = 0;

  void walk(node *&head) {
    for (; head; ++nodes) {
      uses += head->uses;
      delete std::exchange(head, head->next);
    }
  }

  bool report(const char *name, double nanoseconds) const {
    return ::report(name, nanoseconds, nodes, allocated.exchange(0), "nodes") &&
           uses == total_calls;
  }
};

int main() {
  std::printf("Free list, %d threads, %s backend\n", thread_count,
              rseqcc_backend());
  const double ours = run_threads([](long) {
    node *item = pop();
    ++item->uses;
    push(item);
  });
  census per_cpu;
  for (node *&head : heads)
    per_cpu.walk(head);
  bool exact = per_cpu.report("rseqcc", ours);

  const double locked = run_threads([](long) {
    node *item = locked_pop();
    ++item->uses;
    locked_push(item);
  });
  census shared;
  shared.walk(locked_head);
  exact &= shared.report("std::mutex", locked);

  report_gain(ours, locked, "the mutex");
  return exact ? 0 : 1;
}
