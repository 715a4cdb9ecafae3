// Stages a run-time number of bytes, and commits the length with release order.
// RUN: %check_sequence

#include "sequence.h"

enum { LONGEST = 4096, CAPACITY = LONGEST + 8 };

struct log {
  size_t used;
  unsigned char bytes[CAPACITY];
};
static RSEQCC_PERCPU(struct log, logs);

static unsigned char text[LONGEST];

CRITICAL bool append(const void *from, size_t length) {
  struct log *log = &RSEQCC_LOCAL(logs);
  const size_t used = log->used;
  if (length > CAPACITY - used)
    return false;
  rseqcc_stage_copy(log->bytes + used, from, length);
  RSEQCC_COMMIT_RELEASE(log->used, used + length);
  return true;
}

CRITICAL size_t remove_last(void *to, size_t length) {
  struct log *log = &RSEQCC_LOCAL(logs);
  const size_t used = log->used;
  if (length > used)
    length = used;
  rseqcc_stage_copy(to, log->bytes + used - length, length);
  log->used = used - length;
  return length;
}

static long total(const unsigned char *bytes, size_t length) {
  long sum = 0;
  for (size_t i = 0; i < length; ++i)
    sum += bytes[i];
  return sum;
}

static void reset(void) {
  for (unsigned index = 0; index < rseqcc_cpu_count(); ++index)
    RSEQCC_AT(logs, index).used = 0;
}

static long contents(unsigned index) {
  return total(RSEQCC_AT(logs, index).bytes, RSEQCC_AT(logs, index).used);
}

static long operate(unsigned actor, unsigned operation, long value) {
  (void)actor;
  unsigned char removed[48];
  const size_t length = (size_t)value % sizeof removed;
  if (operation == 0)
    return append(text + value, length) ? total(text + value, length) : 0;
  return -total(removed, remove_last(removed, length));
}

static void examples(unsigned here) {
  for (unsigned i = 0; i < LONGEST; ++i)
    text[i] = (unsigned char)mix(0, i);
  EXPECT(append("abc", 3));
  EXPECT(append(text, 0));
  EXPECT(append(text, LONGEST));
  EXPECT(!append(text, 6));
  unsigned char removed[LONGEST];
  EXPECT_EQ(remove_last(removed, LONGEST), LONGEST);
  EXPECT(memcmp(removed, text, LONGEST) == 0);
  EXPECT_EQ(contents(here), 'a' + 'b' + 'c');
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
