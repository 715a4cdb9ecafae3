#include <rseqcc/rseqcc.hpp>

void before();
void overflow(void *item);

namespace store {
struct stack {
  unsigned long top;
  void *items[62];
};
rseqcc::percpu<stack> stacks;

[[rseq::critical]] void push(void *item) {
  before();
  stack &s = stacks.local();
  if (s.top == 62)
    return overflow(item);
  rseqcc::stage(s.items[s.top], item);
  s.top += 1;
}
} // namespace store

rseqcc::percpu<long> hits;

template <class T> [[rseq::critical]] static void add(T amount) {
  hits.local() += amount;
}

void hit() { add(7); }

template <class T> struct ticket {
  [[rseq::critical]] T next();
  rseqcc::percpu<T> last;
};
template <class T> T ticket<T>::next() { return ++last.local(); }
template struct ticket<int>;
