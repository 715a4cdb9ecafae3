// No critical function, but things that the plugin looks at or could disturb.
#include <rseqcc/rseqcc.hpp>

[[clang::annotate("another tool's")]] int annotated(int value) {
  return value + 1;
}

struct Guard {
  ~Guard();
};
void may_throw(long value);

template <class T> T sum(const rseqcc::percpu<T> &slots) {
  T total = 0;
  for (const T &slot : slots)
    total += rseqcc::peek(slot);
  return total;
}

void report(const rseqcc::percpu<long> &slots) {
  const Guard guard;
  may_throw(sum(slots) + annotated(2));
}
