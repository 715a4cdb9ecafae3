// Members, templates, lambdas, operators, constructors and inlined helpers.
// RUN: %check_cpp

#include "scenario.h"

#include <rseqcc/rseqcc.hpp>

namespace {

rseqcc::percpu<long> counts;

template <class T, int Step> class meter {
public:
  [[rseq::critical]] T operator++() { return values.local() += Step; }
  [[rseq::critical]] T read() const { return values.local(); }
  template <class Change> [[rseq::critical]] void apply(Change change) {
    change(values.local());
  }

private:
  mutable rseqcc::percpu<T> values;
};

struct sink {
  virtual ~sink() = default;
  virtual void put(long amount) = 0;
};

struct counting_sink final : sink {
  [[rseq::critical]] counting_sink() { ++counts.local(); }
  [[rseq::critical]] ~counting_sink() override { --counts.local(); }
  [[rseq::critical]] void put(long amount) override;
  [[rseq::critical]] static long twice() noexcept {
    return counts.local() *= 2;
  }
};

void counting_sink::put(long amount) { counts.local() += amount; }

constexpr long square(long value) { return value * value; }
long &local_count() { return counts.local(); }

template <class... Terms>
[[rseq::critical]] void add_squares(const Terms &...terms) {
  local_count() += (square(terms) + ...);
}

void check_members() {
  static meter<unsigned char, 200> bytes;
  static meter<long, -3> words;
  bytes.apply([](auto &value) { value = 0; });
  words.apply([start = 10](long &value) { value = start; });
  EXPECT_EQ(++bytes, 200);
  EXPECT_EQ(++bytes, 144);
  EXPECT_EQ(++words, 7);
  EXPECT_EQ(words.read(), 7);
}

void check_lambdas() {
  long step = 4;
  const auto add_step = [&]() __attribute__((rseq_critical)) {
    counts.local() += step;
  };
  const auto set = [](auto value) __attribute__((rseq_critical)) {
    counts.local() = value;
  };
  set(short{-2});
  EXPECT_EQ(counts[here], -2);
  set(1L << 40);
  step = -1;
  add_step();
  EXPECT_EQ(counts[here], (1L << 40) - 1);
#if __cplusplus > 202002L
  void (*const clear)() = [] [[rseq::critical]] { counts.local() = 0; };
  clear();
  EXPECT_EQ(counts[here], 0);
#endif
}

void scenario() {
  counts[here] = 0;
  {
    counting_sink concrete;
    sink *volatile abstract = &concrete;
    abstract->put(2);
    EXPECT_EQ(counting_sink::twice(), 6);
  }
  add_squares(1, 2L, short{3});
  EXPECT_EQ(counts[here], 5 + 14);
  check_members();
  check_lambdas();
}

} // namespace

int main() { check_scenario(scenario); }
