// RUN: %verify

#include <rseqcc/rseqcc.hpp>

using rseqcc::commit;
using rseqcc::stage;

struct node {
  node *next;
  long value;
};
struct slot {
  long count;
  long items[8];
  long other;
  node *head;
  int narrow;
};
rseqcc::percpu<slot> slots;
void opaque();

// expected-note@+1 {{in critical function 'two_stores()'}}
[[rseq::critical]] void two_stores() {
  slot &s = slots.local();
  // expected-note@+1 {{a restart after this first store would not undo it}}
  s.count++;
  // expected-error@+2 {{second per-CPU store on one path}}
  // expected-note@+1 {{write one as 'stage' or 'commit'}}
  s.other++;
}

[[rseq::critical]] void unmarked_before_commit(long item) {
  slot &s = slots.local();
  // expected-error@+1 {{unmarked per-CPU store before the commit}}
  s.items[s.count] = item;
  commit(s.count, s.count + 1);
}

[[rseq::critical]] void two_commits() {
  slot &s = slots.local();
  commit(s.count, 1);
  // expected-error@+1 {{second commit on one path}}
  commit(s.other, 2);
}

[[rseq::critical]] void commit_in_loop(int n) {
  for (int i = 0; i < n; ++i)
    // expected-error@+1 {{commit inside a loop that goes on}}
    slots.local().count++;
}

[[rseq::critical]] void store_after_commit() {
  slot &s = slots.local();
  commit(s.count, 1);
  // expected-error@+1 {{per-CPU store after the commit}}
  s.other = 2;
}

[[rseq::critical]] void stage_after_commit() {
  slot &s = slots.local();
  s.count = 1;
  // expected-error@+1 {{per-CPU store after the commit}}
  stage(s.other, 2);
}

[[rseq::critical]] void store_to_linked_node() {
  node *first = slots.local().head;
  commit(first->value, 1);
  // expected-error@+1 {{per-CPU store after the commit}}
  first->next = nullptr;
}

[[rseq::critical]] void store_through_late_pointer() {
  slot &s = slots.local();
  commit(s.count, 1);
  // expected-error@+1 {{per-CPU store after the commit}}
  s.head->value = 2;
}

[[rseq::critical]] void store_to_new_head() {
  slot &s = slots.local();
  node *second = s.head->next;
  commit(s.head, second);
  // expected-error@+1 {{store to an object after the commit published it}}
  second->value = 2;
}

[[rseq::critical]] void link_too_late(node *n) {
  slot &s = slots.local();
  node *old = s.head;
  s.head = n;
  // expected-error@+1 {{store to an object after the commit published it}}
  n->next = old;
}

[[rseq::critical]] long read_after_call() {
  slot &s = slots.local();
  s.count++;
  // expected-note@+1 {{since this call comes between}}
  opaque();
  // expected-error@+1 {{per-CPU data is read after the commit}}
  return s.other;
}

[[rseq::critical]] long read_of_perhaps_committed(int i, int j) {
  slot &s = slots.local();
  s.items[i] = 1;
  // expected-error@+1 {{per-CPU data is read after the commit}}
  return s.items[j];
}

[[rseq::critical]] void different_widths(bool wide) {
  slot &s = slots.local();
  if (wide)
    s.count++;
  else
    // expected-error@+1 {{commits on different paths differ in width}}
    s.narrow++;
}

[[rseq::critical]] void wide_assignment(const slot &from) {
  // expected-error@+1 {{per-CPU store is too wide to be a commit}}
  slots.local() = from;
}

[[rseq::critical]] void wide_commit(const slot &from) {
  // expected-error@+1 {{value is too wide to be a commit}}
  commit(slots.local(), from);
}

struct loose_pair {
  int a, b;
};
[[rseq::critical]] void unaligned_pair(loose_pair *pairs) {
  loose_pair &p = pairs[rseqcc::cpu()];
  p.a++;
  // expected-error@+2 {{second per-CPU store on one path}}
  // expected-note@+1 {{add alignas(8)}}
  p.b++;
}

struct __attribute__((packed)) packed {
  char tag;
  long value;
};
[[rseq::critical]] void unaligned_commit(packed *all) {
  // expected-error@+1 {{commit is not aligned}}
  all[rseqcc::cpu()].value++;
}

struct alignas(8) with_remote_field {
  short a;
  std::atomic<short> remote;
  int b;
};
[[rseq::critical]] void gap_between_neighbours(with_remote_field *all) {
  with_remote_field &own = all[rseqcc::cpu()];
  own.a++;
  // expected-error@+1 {{commit would also overwrite a neighbouring field}}
  own.b++;
}
