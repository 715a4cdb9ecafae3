// Bit-fields, bool, enums, unions and small structs, and several results.
// RUN: %check_c

#include "scenario.h"

enum colour { RED, AMBER, GREEN };

struct flags {
  unsigned low : 3;
  int middle : 7;
  unsigned high : 22;
};

struct point {
  short x, y;
};

struct report {
  long before, after, index;
  bool grew;
};

struct slot {
  struct flags flags;
  bool dirty;
  enum colour light;
  _Alignas(4) struct point point;
  long count;
  union {
    uint32_t word;
    uint8_t bytes[4];
  } parts;
};
static RSEQCC_PERCPU(struct slot, slots);

CRITICAL int lower_middle(int amount) {
  return RSEQCC_LOCAL(slots).flags.middle -= amount;
}

// Bit-fields of one word are one commit.
CRITICAL void count_in_both(void) {
  struct flags *flags = &RSEQCC_LOCAL(slots).flags;
  ++flags->low;
  ++flags->high;
}

CRITICAL bool exchange_dirty(bool dirty) {
  const bool old = RSEQCC_LOCAL(slots).dirty;
  RSEQCC_LOCAL(slots).dirty = dirty;
  return old;
}

CRITICAL enum colour next_light(void) {
  enum colour *light = &RSEQCC_LOCAL(slots).light;
  return *light = *light == GREEN ? RED : (enum colour)(*light + 1);
}

CRITICAL struct point move_by(struct point step) {
  const struct point old = RSEQCC_LOCAL(slots).point;
  RSEQCC_LOCAL(slots).point =
      (struct point){(short)(old.x + step.x), (short)(old.y + step.y)};
  return old;
}

// This result is returned through memory.
CRITICAL struct report add_and_report(long amount) {
  struct report report;
  report.before = RSEQCC_LOCAL(slots).count;
  report.after = report.before + amount;
  report.index = rseqcc_cpu();
  report.grew = amount > 0;
  RSEQCC_LOCAL(slots).count = report.after;
  return report;
}

struct tally {
  long marks[4];
};

// A restart must see the argument as the caller passed it.
// It is copied, because AArch64 and RISC-V pass it in the caller's memory.
CRITICAL struct tally mark(const struct tally passed) {
  struct tally tally = passed;
  ++tally.marks[RSEQCC_LOCAL(slots).count % 4];
  ++RSEQCC_LOCAL(slots).count;
  return tally;
}

CRITICAL void halve(long *quotient, long *rest) {
  const long count = RSEQCC_LOCAL(slots).count;
  RSEQCC_LOCAL(slots).count = count / 2;
  *quotient = count / 2;
  *rest = count % 2;
}

CRITICAL void copy_byte_over_word(unsigned which) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  slot->parts.word = slot->parts.bytes[which] * 0x01010101U;
}

static void scenario(void) {
  struct slot *slot = &RSEQCC_AT(slots, here);
  *slot = (struct slot){.flags = {7, 0, 9}, .parts.bytes = {1, 2, 0xf3, 4}};
  EXPECT_EQ(lower_middle(OPAQUE(64)), -64);
  count_in_both();
  EXPECT(slot->flags.low == 0 && slot->flags.middle == -64 &&
         slot->flags.high == 10);

  EXPECT(!exchange_dirty(OPAQUE(true)));
  EXPECT(exchange_dirty(false));
  for (unsigned i = 1; i <= 3; ++i)
    EXPECT_EQ(next_light(), i % 3);

  move_by((struct point){-1, 2});
  const struct point old = move_by((struct point){OPAQUE(-2), 3});
  EXPECT(old.x == -1 && old.y == 2 && slot->point.x == -3 &&
         slot->point.y == 5);

  const struct report report = add_and_report(OPAQUE(7));
  EXPECT(report.before == 0 && report.after == 7 && report.index == here &&
         report.grew);
  long quotient = 0;
  long rest = 0;
  halve(&quotient, &rest);
  EXPECT(quotient == 3 && rest == 1 && slot->count == 3);

  EXPECT_EQ(mark((struct tally){{10, 20, 30, 40}}).marks[3], 41);

  copy_byte_over_word(OPAQUE(2));
  EXPECT_EQ(slot->parts.word, 0xf3f3f3f3);
}

int main(void) { check_scenario(scenario); }
