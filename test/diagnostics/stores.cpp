// RUN: %verify

#include <rseqcc/rseqcc.hpp>

#include <cstring>

using rseqcc::stage;

struct slot {
  long count;
  long items[8];
  long other;
};
rseqcc::percpu<slot> slots;
long total;

[[rseq::critical]] void repeated() {
  slot &s = slots.local();
  // expected-error@+2 {{a restart would repeat this store}}
  // expected-note@+1 {{the next attempt would read the stored value here}}
  total += 1;
  s.count++;
}

[[rseq::critical]] bool left_behind(long *out) {
  slot &s = slots.local();
  // expected-note@+1 {{the next attempt may branch here and not make it}}
  if (s.count == 0)
    return false;
  // expected-error@+1 {{a restart could leave this store behind}}
  *out = s.items[s.count - 1];
  s.count--;
  return true;
}

[[rseq::critical]] void moving_target(long *out) {
  slot &s = slots.local();
  // expected-error@+2 {{a restart could leave this store behind}}
  // expected-note@+1 {{its address or length may differ}}
  out[s.count] = 1;
  s.count++;
}

[[rseq::critical]] void changing_length(long *out) {
  slot &s = slots.local();
  // expected-error@+1 {{a restart could leave this store behind}}
  std::memcpy(out, s.items, s.count * sizeof(long));
  s.count = 0;
}

[[rseq::critical]] void changing_count(long *out) {
  slot &s = slots.local();
  for (long i = 0; i < s.count; ++i)
    // expected-error@+1 {{a restart could leave this store behind}}
    out[i] = s.items[i];
  s.count = 0;
}

[[rseq::critical]] void staged_increment() {
  slot &s = slots.local();
  // expected-error@+1 {{staged value depends on the old value of its place}}
  stage(s.other, s.other + 1);
  s.count++;
}

[[rseq::critical]] void staged_shift(long n) {
  slot &s = slots.local();
  // expected-error@+1 {{staged value depends on the old value of its place}}
  rseqcc::stage_copy(s.items, s.items + 1, n * sizeof(long));
  s.count--;
}

void watch(long *);
[[rseq::critical]] void escaped_local() {
  long seen = 0;
  watch(&seen);
  slot &s = slots.local();
  // expected-error@+1 {{a restart would repeat this store}}
  seen += s.count;
  s.count = 0;
  watch(&seen);
}

[[rseq::critical]] void staged_over_the_commit() {
  slot &s = slots.local();
  const long old = s.count;
  // expected-error@+1 {{staged store goes to the place of the commit}}
  stage(s.count, -1);
  rseqcc::commit(s.count, old + 1);
}

[[rseq::critical]] void shift_down(long *values, int n) {
  slot &s = slots.local();
  for (int i = 0; i < n; ++i)
    // expected-error@+1 {{a restart would repeat this store}}
    values[i] = values[i + 1];
  s.count++;
}
