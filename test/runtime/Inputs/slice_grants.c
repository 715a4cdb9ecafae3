// On a kernel with time slice extension, requests are granted and grants are
// yielded.
//
// GUEST: slices:
#include "support.h"

#include <rseqcc/detail/statistics.h>

enum { REQUEST_OFFSET = 28, WANTED_YIELDS = 20 };

extern __thread volatile char rseqcc_detail_area[];

static struct rseqcc_spin_lock lock;
static unsigned long goal;

static bool requested(void) { return rseqcc_detail_area[REQUEST_OFFSET]; }

// A reschedule clears a request, so one that stays in any try proves the point.
static void requests_nest(void) {
  bool kept = false;
  for (int try = 0; try < 100; ++try) {
    {
      RSEQCC_SLICE_GUARD(outer);
      {
        RSEQCC_SLICE_GUARD(inner);
      }
      kept |= requested();
    }
    EXPECT(!requested());
  }
  EXPECT(kept);
}

static void *wait_for_lock(void *request) {
  STORE(*(volatile char **)request, &rseqcc_detail_area[REQUEST_OFFSET]);
  rseqcc_spin_acquire(&lock);
  rseqcc_spin_release(&lock);
  return NULL;
}

static void waiter_drops_its_request(void) {
  enum { SAMPLES = 100 };
  volatile char *request = NULL;
  rseqcc_spin_acquire(&lock);
  const pthread_t waiter = spawn(wait_for_lock, (void *)&request);
  AWAIT(LOAD(request));
  int requesting = 0;
  for (int i = 0; i < SAMPLES; ++i, nap(100))
    requesting += *request;
  EXPECT(requesting < SAMPLES / 2);
  rseqcc_spin_release(&lock);
  join(waiter);
}

static void *hold_guards(void *unused) {
  pin_to_cpu(0);
  while (rseqcc_detail_slice_yields() < goal) {
    RSEQCC_SLICE_GUARD(guard);
    dawdle(200);
  }
  return unused;
}

static void *hold_lock(void *unused) {
  pin_to_cpu(0);
  while (rseqcc_detail_slice_yields() < goal) {
    rseqcc_spin_acquire(&lock);
    dawdle(200);
    rseqcc_spin_release(&lock);
  }
  return unused;
}

// Ends only when the kernel has said, often enough, that a yield ended a grant.
static void grants_are_yielded(void *(*work)(void *)) {
  goal = rseqcc_detail_slice_yields() + WANTED_YIELDS;
  run_threads(2, work);
  EXPECT(rseqcc_detail_slice_grants() >= goal);
}

int main(void) {
  puts(rseqcc_slice_reason());
  EXPECT(rseqcc_slice_active());
  // An emulator needs the longest grant just to return to the program.
  const int length = open("/sys/kernel/debug/rseq/slice_ext_nsec", O_WRONLY);
  EXPECT_EQ(write(length, "50000", 5), 5);

  requests_nest();
  waiter_drops_its_request();
  grants_are_yielded(hold_guards);
  grants_are_yielded(hold_lock);
  printf("%lu grants, %lu yields\n", rseqcc_detail_slice_grants(),
         rseqcc_detail_slice_yields());
}
