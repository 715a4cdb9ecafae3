// memcpy, memset and staged copies, of fixed and of run-time size.
// RUN: %check_c

#include "scenario.h"

struct record {
  long words[5];
};

struct message {
  struct message *next;
  char text[24];
};

struct slot {
  uint64_t word;
  unsigned used;
  char text[24];
  struct record records[2];
  struct message *messages;
};
static RSEQCC_PERCPU(struct slot, slots);

CRITICAL void commit_by_memcpy(const char *bytes) {
  memcpy(&RSEQCC_LOCAL(slots).word, bytes, 8);
}

CRITICAL uint64_t commit_by_memset(int byte) {
  uint64_t old;
  memcpy(&old, &RSEQCC_LOCAL(slots).word, sizeof old);
  memset(&RSEQCC_LOCAL(slots).word, byte, sizeof old);
  return old;
}

CRITICAL void stage_text(const char *text, size_t length) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  rseqcc_stage_copy(slot->text + slot->used, text, length);
  slot->used += length;
}

CRITICAL void stage_record(const struct record *record) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  RSEQCC_STAGE(slot->records[slot->word % 2], *record);
  ++slot->word;
}

CRITICAL struct record read_record(unsigned which) {
  return RSEQCC_LOCAL(slots).records[which];
}

// Every attempt writes the same bytes of the caller's, so no mark is needed.
CRITICAL void take_text(char *to, size_t length) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  memcpy(to, slot->text, length);
  slot->used = 0;
}

// So does filling the object that the commit publishes.
CRITICAL void post(struct message *message, int letter, size_t length) {
  struct slot *slot = &RSEQCC_LOCAL(slots);
  message->next = slot->messages;
  memset(message->text, 0, sizeof message->text);
  memset(message->text, letter, length);
  slot->messages = message;
}

static void scenario(void) {
  CLEAR_SLOTS(slots);
  struct slot *slot = &RSEQCC_AT(slots, here);
  commit_by_memcpy(&"?\1\2\3\4\5\6\7\10"[OPAQUE(1)]);
  EXPECT_EQ(commit_by_memset(OPAQUE(0x1a5)), 0x0807060504030201);
  EXPECT_EQ(slot->word, 0xa5a5a5a5a5a5a5a5);

  stage_text("restart", 7);
  stage_text("!", OPAQUE(0));
  stage_text("able sequences", OPAQUE(13));
  char text[24] = "";
  take_text(text, OPAQUE(20));
  EXPECT(strcmp(text, "restartable sequence") == 0 && slot->used == 0);
  take_text(text + 1, 3);
  EXPECT(strcmp(text, "rresartable sequence") == 0);

  const struct record record = {{1, 2, 3, 4, 5}};
  stage_record(&record);
  const struct record copy = read_record(OPAQUE(1));
  EXPECT(memcmp(&copy, &record, sizeof record) == 0);
  EXPECT_EQ(slot->records[0].words[4], 0);

  struct message message = {&message, "to be overwritten"};
  post(&message, 'x', OPAQUE(9));
  EXPECT(slot->messages == &message && !message.next);
  EXPECT(strcmp(message.text, "xxxxxxxxx") == 0);
}

int main(void) { check_scenario(scenario); }
