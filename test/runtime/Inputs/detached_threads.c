// Counts under stress, and then from detached threads, whose TLS musl unmaps
// while they still run.
#include "counter.h"
#include "stress.h"

static void *work(void *unused) {
  count();
  return unused;
}

int main(void) {
  enum { THREADS = 5000 };
  const long steps = (long)stress(count_step, 20).steps;
  for (long i = 0; i < THREADS; ++i) {
    pthread_detach(spawn(work, NULL));
    AWAIT(counted() > steps + i - 32);
  }
  AWAIT(counted() == steps + THREADS);
  printf("%s: %s\n", rseqcc_backend(), rseqcc_backend_reason());
}
