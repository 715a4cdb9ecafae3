// Neither an endless run of pauses nor one of long sequences keeps another
// thread from its turn.
//
// RUN: %cc %{program} -o %t && %{each_backend} %t
#include "../Inputs/counter.h"

static bool stopping;
static unsigned long hog_turns;

static void *pause_forever(void *unused) {
  pin_to_cpu(1);
  for (; !LOAD(stopping); ADD(hog_turns, 1)) {
    rseqcc_pause(RSEQCC_ALL);
    dawdle(200000);
    rseqcc_resume(RSEQCC_ALL);
  }
  return unused;
}

static void *count_forever(void *unused) {
  for (; !LOAD(stopping); ADD(hog_turns, 1))
    count_slowly(2000000);
  return unused;
}

// Returns the hog's turns.
static unsigned long compete_with(void *(*hog)(void *)) {
  stopping = false;
  hog_turns = 0;
  const pthread_t thread = spawn(hog, NULL);
  for (int i = 0; i < 10; ++i) {
    const unsigned long seen = LOAD(hog_turns);
    AWAIT(LOAD(hog_turns) > seen);
    count();
    rseqcc_fence();
  }
  STORE(stopping, true);
  join(thread);
  return hog_turns;
}

int main(void) {
  expect_backend();
  pin_to_cpu(0);
  compete_with(pause_forever);
  const unsigned long turns = compete_with(count_forever);
  EXPECT_EQ(counted(), 20 + turns);
}
