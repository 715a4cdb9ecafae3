// RUN: %verify

#include <rseqcc/rseqcc.hpp>

using rseqcc::cpu;

struct object {
  long count;
  void opaque();
};
long counts[1024];
object *objects[1024];
unsigned groups[1024];
long shared;
void take(long *);
void take_index(unsigned);
void call_later(void *);

// expected-error@+1 {{the index does not reach this address one-to-one}}
[[rseq::critical]] void modulo() { counts[sched_getcpu() % 16]++; }

// expected-error@+1 {{one-to-one}}
[[rseq::critical]] void mask() { counts[cpu() & 63]++; }

// expected-error@+1 {{one-to-one}}
[[rseq::critical]] void shift() { counts[cpu() >> 1]++; }

[[rseq::critical]] void narrow() {
  // expected-error@+1 {{one-to-one}}
  counts[static_cast<unsigned char>(cpu())]++;
}

[[rseq::critical]] void clamp() {
  // expected-error@+1 {{one-to-one}}
  counts[cpu() < 8 ? cpu() : 7]++;
}

[[rseq::critical]] void chosen_by_branch(long *a, long *b) {
  // expected-error@+1 {{one-to-one}}
  ++*(cpu() < 8 ? a : b);
}

[[rseq::critical]] void slot_or_shared(bool own) {
  // expected-error@+1 {{one-to-one}}
  ++*(own ? &counts[cpu()] : &shared);
}

[[rseq::critical]] void overlapping(char *bytes) {
  // expected-error@+1 {{access reaches into the next CPU's slot}}
  ++*reinterpret_cast<long *>(bytes + cpu() * 4);
}

[[rseq::critical]] void neighbour() {
  const long own = counts[cpu()];
  // expected-error@+1 {{access to another CPU's slot}}
  counts[cpu() + 1] = own;
}

[[rseq::critical]] void through_a_map() {
  // expected-error@+1 {{store would be made outside the sequence}}
  counts[groups[cpu()]]++;
}

[[rseq::critical]] void on_named_cpu(unsigned owner, long *place) {
  if (cpu() == owner)
    // expected-error@+1 {{store would be made outside the sequence}}
    *place += 1;
}

[[rseq::critical]] void commit_to_shared() {
  // expected-error@+1 {{commit to memory that every CPU can reach}}
  rseqcc::commit(shared, shared + counts[cpu()]);
}

[[rseq::critical]] void slot_to_call() {
  // expected-error@+1 {{a slot's address is passed to a call that is not inlined}}
  take(&counts[cpu()]);
}

[[rseq::critical]] void slot_in_closure() {
  long &own = counts[cpu()];
  auto bump = [&own] { ++own; };
  // expected-error@+1 {{a slot's address is passed to a call}}
  call_later(&bump);
}

[[rseq::critical]] void object_to_call() {
  // expected-error@+1 {{a per-CPU object is passed to a call that is not inlined}}
  objects[cpu()]->opaque();
}

// expected-error@+1 {{critical function only computes a slot's address}}
[[rseq::critical]] long *only_an_address() { return &counts[cpu()]; }

// expected-error@+1 {{critical function only passes the index to a call}}
[[rseq::critical]] void only_an_index() { take_index(cpu()); }

// expected-error@+1 {{critical function does not use the index}}
[[rseq::critical]] void no_index() { ++shared; }

[[rseq::critical]] void both_kinds() {
  const long own = counts[cpu()];
  // expected-error@+1 {{uses both the CPU number and the concurrency id}}
  counts[rseqcc::cid()] = own;
}

// expected-error@+1 {{the index is read outside a critical function}}
void not_critical() { counts[cpu()]++; }

// expected-note@+1 {{through this helper}}
static long &mine() { return counts[cpu()]; }
// expected-error@+1 {{the index is read outside a critical function}}
void helper_of_nothing() { mine()++; }

// expected-error@+1 {{'commit' is used outside a critical function}}
void stray_commit() { rseqcc::commit(shared, 1); }

// expected-note@+1 {{in critical function 'void folded<4>()'}}
template <int N> [[rseq::critical]] void folded() {
  // expected-error@+1 {{one-to-one}}
  counts[cpu() % N]++;
}
template void folded<4>();
