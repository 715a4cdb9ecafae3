// Checks that the operations on a per-CPU structure, written in C, are atomic.
//
// By default they run under stress, and what they say they added must equal
// what the slots hold. Under -DABORT_EVERYWHERE each operation is aborted at
// each instruction while each other one interferes, and the outcome must be
// that of running the two in turn.
#ifndef RSEQCC_TEST_SEQUENCE_H
#define RSEQCC_TEST_SEQUENCE_H

#include "aborts.h"
#include "shorthand.h"
#include "stress.h"

struct sequence {
  void (*reset)(void);
  // Checks exact results after a reset, on the given index.
  void (*examples)(unsigned here);
  // Operation 0 should fill the structure.
  unsigned operations;
  // Returns what it added to the slots. `value` is from 1 to 1,000.
  long (*operate)(unsigned actor, unsigned operation, long value);
  long (*contents)(unsigned index);
};

static const struct sequence *subject;

static struct ledger {
  _Alignas(64) long added;
  uint64_t observed, random;
} ledgers[STRESS_ACTORS];

// Makes a result part of the outcome that is compared with the serial order.
static inline void observe(unsigned actor, long result) {
  ledgers[actor].observed = mix(ledgers[actor].observed, (uint64_t)result);
}

static inline void reset_subject(void) {
  memset(ledgers, 0, sizeof ledgers);
  subject->reset();
}

static inline void perform(unsigned actor, unsigned operation) {
  struct ledger *ledger = &ledgers[actor];
  ledger->random = mix(ledger->random, actor + 1);
  const long added =
      subject->operate(actor, operation, (long)(ledger->random % 1000) + 1);
  ledger->added += added;
  observe(actor, added);
}

static inline void perform_any(unsigned actor) {
  perform(actor, (unsigned)(ledgers[actor].random >> 32) % subject->operations);
}

static inline bool ledgers_balance(void) {
  long balance = 0;
  for (unsigned actor = 0; actor < STRESS_ACTORS; ++actor)
    balance += ledgers[actor].added;
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    balance -= subject->contents(index);
  return balance == 0;
}

enum { VICTIM, INTRUDER };
enum { FILLED_STATES = 4, STATES = FILLED_STATES + 4 };

struct trial {
  unsigned state, victim, intruder;
  bool migrate; // whether the victim resumes on another CPU
};

// From empty to full, then a few random histories.
static inline void enter_state(unsigned state) {
  reset_subject();
  ledgers[INTRUDER].random = state;
  for (unsigned i = 0; i < state * state; ++i)
    if (state < FILLED_STATES)
      perform(INTRUDER, 0);
    else
      perform_any(INTRUDER);
}

static inline void run_victim(void *trial) {
  perform(VICTIM, ((const struct trial *)trial)->victim);
}

static inline void run_intruder(void *argument) {
  const struct trial *trial = argument;
  perform(INTRUDER, trial->intruder);
  if (trial->migrate)
    pin_to_cpu(0);
}

// The slots' contents and every result, also of later operations: those show
// what a sum cannot, such as the order of a list.
static inline uint64_t outcome(const struct trial *trial) {
  if (trial->migrate)
    pin_to_cpu(1);
  uint64_t hash = ledgers[VICTIM].observed;
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    hash = mix(hash, (uint64_t)subject->contents(index));
  for (unsigned i = 4 * subject->operations; i-- > 0;)
    perform(INTRUDER, i / 4);
  return mix(hash, ledgers[INTRUDER].observed);
}

static unsigned long trials, unserial_trials;

// An aborted attempt must count for nothing, so the intruder comes first.
static inline bool run_trial(const struct rseqcc_abort_point *point,
                             struct trial trial) {
  enter_state(trial.state);
  if (!abort_at(point, run_victim, run_intruder, &trial))
    return false;
  const uint64_t interrupted = outcome(&trial);
  enter_state(trial.state);
  run_intruder(&trial);
  run_victim(&trial);
  ++trials;
  if (outcome(&trial) != interrupted && unserial_trials++ == 0)
    printf("not a serial order: %s+%u, state %u, operations %u and %u\n",
           point->function, offset_in_range(point), trial.state, trial.victim,
           trial.intruder);
  return true;
}

static inline bool run_trials_at(const struct rseqcc_abort_point *point) {
  bool reached = false;
  struct trial trial = {0};
  for (trial.state = STATES; trial.state-- > 0;)
    for (trial.victim = 0; trial.victim < subject->operations; ++trial.victim)
      for (trial.intruder = 0;
           trial.intruder < subject->operations && run_trial(point, trial);
           ++trial.intruder) {
        // Moving is slow on a busy machine, so it is done only where an
        // attempt has left the most behind.
        if (!reached && ends_range(point))
          run_trial(point, (struct trial){trial.state, trial.victim,
                                          trial.intruder, true});
        reached = true;
      }
  return reached;
}

static inline void run_examples(void *unused) {
  (void)unused;
  reset_subject();
  subject->examples(nth_cpu(1));
}

static inline bool visit_point(const struct rseqcc_abort_point *point) {
  // Trials never enter a copy that was inlined into the examples.
  static bool trials_enter_range;
  bool reached = false;
  if (offset_in_range(point) == 0)
    reached = trials_enter_range = run_trials_at(point);
  else if (trials_enter_range)
    reached = run_trials_at(point);
  return reached || abort_at(point, run_examples, NULL, NULL);
}

static inline void check_examples(const struct sequence *sequence) {
  expect_backend();
  subject = sequence;
  pin_to_cpu(1);
  // A first use takes the cold path.
  run_examples(NULL);
  run_examples(NULL);
}

static inline bool serial_at_every_abort(void) {
  abort_everywhere(visit_point);
  EXPECT(trials > 0);
  printf("%lu trials, %lu not serial\n", trials, unserial_trials);
  return unserial_trials == 0;
}

static inline void check_sequence(const struct sequence *sequence) {
  check_examples(sequence);
#ifdef ABORT_EVERYWHERE
  EXPECT(serial_at_every_abort());
#else
  reset_subject();
  stress(perform_any, 64);
  EXPECT(ledgers_balance());
#endif
}

#endif
