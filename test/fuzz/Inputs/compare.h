// Compares each generated critical function with its plainly compiled body, in
// results and in memory. An abort replaces the slot's contents, so the retry
// must behave as if it had started from the new ones.
#ifndef RSEQCC_TEST_COMPARE_H
#define RSEQCC_TEST_COMPARE_H

#include "aborts.h"
#include "world.h"

#include <math.h>

enum storage { BY_CPU, BY_CID, ARRAY };

struct test_case {
  const char *name;
  enum storage storage;
  void (*critical)(struct io *);
  void (*plain)(struct io *);
};

// Everything that a function can change.
struct world {
  struct io io;
  struct node node;
  u64 far;
  u8 slot[offsetof(struct slot, gap)];
};

struct run {
  const struct test_case *test;
  u64 caller_seed, slot_seed;
};

static unsigned plain_cpu, plain_cid;
static struct world live;
static unsigned long comparisons, aborts;

CRITICAL unsigned current_cid(void) {
  ++RSEQCC_AT(by_cid, rseqcc_cid()).forbidden;
  return rseqcc_cid();
}

static struct slot *slot_of(const struct test_case *test) {
  if (test->storage == BY_CID)
    return &RSEQCC_AT(by_cid, plain_cid);
  return test->storage == BY_CPU ? &RSEQCC_AT(by_cpu, plain_cpu)
                                 : &array[plain_cpu];
}

// Favours the edges of every width.
static u64 random_word(u64 *state) {
  const u64 choice = *state = mix(*state, 1);
  const u64 bit = 1ULL << ((8U << (choice >> 8) % 4) - 1);
  const u64 words[] = {0,
                       ~0ULL,
                       choice >> 60,
                       -(choice >> 60),
                       bit,
                       -bit,
                       bit - 1,
                       choice >> (choice >> 8) % 64,
                       0x8080808080808080 & choice};
  return choice % 16 < COUNT_OF(words) ? words[choice % 16] : mix(choice, 2);
}

static f64 random_real(u64 *state) {
  static const f64 special[] = {0.0,  -0.0,     0.5,       1e-310,
                                1e30, INFINITY, -INFINITY, NAN};
  const f64 whole = (f64)(i64)random_word(state);
  return *state % 5 ? whole / 8 : special[*state / 5 % COUNT_OF(special)];
}

static void fill(void *memory, size_t size, u64 *state) {
  for (size_t offset = 0; offset < size; offset += sizeof(u64)) {
    const u64 word = random_word(state);
    memcpy((char *)memory + offset, &word, sizeof word);
  }
}

static void fill_caller(u64 seed) {
  fill(&live.io, sizeof live.io, &seed);
  for (unsigned i = 0; i < COUNT_OF(live.io.real_arguments); ++i)
    live.io.real_arguments[i] = random_real(&seed);
  live.io.slots = array;
}

// Also wipes what an abandoned attempt may have staged.
static void fill_slot(const struct test_case *test, u64 seed) {
  struct slot *slot = slot_of(test);
  fill(slot, sizeof live.slot, &seed);
  fill(&live.node, sizeof live.node, &seed);
  fill(live.io.staged, sizeof live.io.staged, &seed);
  slot->x_bool = seed & 1;
  slot->x_f64 = random_real(&seed);
  slot->x_f32 = (f32)random_real(&seed);
  slot->node = &live.node;
  if (seed % 3 == 0)
    slot->pointer = (char *)&shared;
  slot->far = (u32)random_word(&seed);
  shared = (i64)random_word(&seed);
}

static struct world snapshot(const struct test_case *test) {
  struct slot *slot = slot_of(test);
  if (isnan(slot->x_f64))
    slot->x_f64 = NAN;
  if (isnan(slot->x_f32))
    slot->x_f32 = NAN;
  if (isnan(live.io.real_result))
    live.io.real_result = NAN;
  memcpy(live.slot, slot, sizeof live.slot);
  live.far = slot->far;
  return live;
}

static void run_critical(void *run) {
  ((struct run *)run)->test->critical(&live.io);
}

static void replace_slot(void *argument) {
  struct run *run = argument;
  run->slot_seed = mix(run->slot_seed, 3);
  fill_slot(run->test, run->slot_seed);
  ++aborts;
}

// With a null point there is no forced abort.
static bool agrees(const struct test_case *test, u64 seed,
                   const struct rseqcc_abort_point *point) {
  struct run run = {test, seed, ~seed};
  fill_caller(run.caller_seed);
  fill_slot(test, run.slot_seed);
  if (point)
    abort_at(point, run_critical, replace_slot, &run);
  else
    run_critical(&run);
  const struct world actual = snapshot(test);
  fill_caller(run.caller_seed);
  fill_slot(test, run.slot_seed);
  test->plain(&live.io);
  const struct world expected = snapshot(test);
  ++comparisons;

  for (size_t offset = 0; offset < sizeof live; offset += sizeof(u64)) {
    unsigned long long words[2];
    memcpy(&words[0], (const char *)&actual + offset, sizeof(u64));
    memcpy(&words[1], (const char *)&expected + offset, sizeof(u64));
    if (words[0] == words[1])
      continue;
    printf("%s differs: byte %zu of the world holds %#llx, not %#llx",
           test->name, offset, words[0], words[1]);
    if (point)
      printf(", after an abort at +%u", offset_in_range(point));
    printf("\n");
    return false;
  }
  return true;
}

static bool check_case(const struct test_case *test) {
  enum { INPUTS = 64 };
  for (u64 input = 0; input < INPUTS; ++input)
    if (!agrees(test, input, NULL))
      return false;
  size_t count = 0;
  const struct rseqcc_abort_point *points = rseqcc_get_abort_points(&count);
  for (size_t i = 0; i < count && backend_is_rseq(); ++i) {
    const bool chosen = mix(0, i) % 100 < scaled(100);
    if ((chosen || ends_range(&points[i])) &&
        strcmp(points[i].function, test->name) == 0 &&
        !agrees(test, i, &points[i]))
      return false;
  }
  return true;
}

static const char *running;

static void report_crash(int number) {
  (void)fprintf(stdout, "%s crashed with signal %d\n", running, number);
  _exit(1);
}

static int check_cases(const struct test_case *tests, size_t count) {
  expect_backend();
  EXPECT(setvbuf(stdout, NULL, _IONBF, 0) == 0);
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  for (unsigned i = 0; i < COUNT_OF(fatal); ++i)
    EXPECT(signal(fatal[i], report_crash) != SIG_ERR);
  plain_cpu = pin_to_cpu(1);
  plain_cid = current_cid();
  size_t failures = 0;
  for (size_t i = 0; i < count; ++i) {
    running = tests[i].name;
    failures += !check_case(&tests[i]);
  }
  printf("%zu cases, %lu comparisons, %lu aborts\n", count, comparisons,
         aborts);
  EXPECT(aborts > 0 || failures > 0 || !backend_is_rseq());
  return failures > 0;
}

#endif
