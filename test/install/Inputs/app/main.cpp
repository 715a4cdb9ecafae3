#include "hits.h"

#include <rseqcc/rseqcc.h>

#include <pthread.h>
#include <stdio.h>

static void *count_hits(void *) {
  for (int i = 0; i < 100000; ++i)
    count_hit();
  return nullptr;
}

int main() {
  pthread_t threads[4];
  for (pthread_t &thread : threads)
    if (pthread_create(&thread, nullptr, count_hits, nullptr) != 0)
      return 1;
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
  printf("%ld hits, backend %s\n", total_hits(), rseqcc_backend());
}
