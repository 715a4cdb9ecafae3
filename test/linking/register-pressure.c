// More values than there are registers stay live across an inlined sequence
// with several exits and results. Each must survive every exit and every abort.
//
// RUN: %try %cc -O0 %s %runtime
// RUN: %try %cc -O2 %s %runtime
// RUN: %try %cc -O2 -fPIC -fno-omit-frame-pointer %s %runtime
// GUEST: aarch64 riscv64 -O0:
// GUEST: aarch64 riscv64 -O2:

#include "stress.h"

enum way { TOO_SMALL, TOO_LARGE, REFUSED, ADDED, WAYS };

struct result {
  enum way way;
  uint64_t old, first, second;
};

static RSEQCC_PERCPU(uint64_t, totals);

static inline struct result decide(uint64_t old, uint64_t a, uint64_t b,
                                   uint64_t c) {
  if ((old + a) % 8 == 0)
    return (struct result){TOO_SMALL, old, old ^ b, a};
  if ((old ^ b) % 8 == 1)
    return (struct result){TOO_LARGE, old, c, old - c};
  if ((old * c) >> 61 == 2)
    return (struct result){REFUSED, old, old * a, old + b};
  return (struct result){ADDED, old, (a ^ old) + (b & c), old | c};
}

__attribute__((rseq_critical, always_inline)) static inline struct result
maybe_add(uint64_t a, uint64_t b, uint64_t c) {
  const struct result result = decide(RSEQCC_LOCAL(totals), a, b, c);
  if (result.way == ADDED)
    RSEQCC_LOCAL(totals) = result.old + result.first;
  return result;
}

// Applies X to 000, 001 and so on up to 037, in octal.
#define EIGHT(X, n)                                                            \
  X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)
enum { LIVE = 32 };

static struct ledger {
  // Being volatile, these cannot be loaded again after the sequence.
  volatile uint64_t words[LIVE];
  volatile double reals[LIVE];
  uint64_t added, ways[WAYS];
} ledgers[STRESS_ACTORS];

static void step(unsigned actor) {
  struct ledger *ledger = &ledgers[actor];
  for (unsigned i = 0; i < 3; ++i)
    ledger->words[i] = ledger->words[i] * 6364136223846793005U + 1;

#define LOAD(n)                                                                \
  const uint64_t word##n = ledger->words[n];                                   \
  const double real##n = ledger->reals[n];
  EACH(LOAD)

  const struct result got = maybe_add(word000 >> 9, word001, word002);

  bool intact = true;
#define COMPARE(n)                                                             \
  intact &= word##n == ledger->words[n];                                       \
  intact &= real##n == ledger->reals[n];
  EACH(COMPARE)
  EXPECT(intact);

  const struct result wanted = decide(got.old, ledger->words[0] >> 9,
                                      ledger->words[1], ledger->words[2]);
  EXPECT_EQ(got.way, wanted.way);
  EXPECT_EQ(got.first, wanted.first);
  EXPECT_EQ(got.second, wanted.second);
  ledger->added += got.way == ADDED ? got.first : 0;
  ++ledger->ways[got.way];
}

int main(void) {
  for (unsigned actor = 0; actor < STRESS_ACTORS; ++actor)
    for (unsigned i = 0; i < LIVE; ++i) {
      ledgers[actor].words[i] = (actor * LIVE + i + 1) * 0x9e3779b97f4a7c15U;
      ledgers[actor].reals[i] = actor + i / 64.0;
    }

  for (unsigned i = 0; i < 1000; ++i)
    step(0);
  for (unsigned way = 0; way < WAYS; ++way)
    EXPECT(ledgers[0].ways[way] > 0);
  stress(step, 50);

  uint64_t balance = 0;
  for (unsigned actor = 0; actor < STRESS_ACTORS; ++actor)
    balance += ledgers[actor].added;
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    balance -= RSEQCC_AT(totals, index);
  EXPECT_EQ(balance, 0);
}
