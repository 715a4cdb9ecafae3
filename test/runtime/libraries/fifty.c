// Fifty libraries load into a program that knows nothing of the runtime, within
// the static TLS that dlopen has to spare, and agree on the backend.
//
// RUN: rm -rf %t && mkdir %t
// RUN: %cc -O2 -shared -fPIC %{inputs}/library.c %{shared_runtime} -o %t/0.so
// RUN: for n in $(seq 49); do cp %t/0.so %t/$n.so; done
// RUN: clang %include -O2 %s -pthread -ldl -o %t/main
// RUN: %{each_backend} %t/main %t/*.so
#include "../Inputs/library.h"

enum { LIBRARIES = 50, THREADS = 4, CALLS = 1000 };
static const struct library *libraries[LIBRARIES];
static bool loaded;

static void *work(void *unused) {
  AWAIT(LOAD(loaded));
  const char *expected = getenv("RSEQCC_BACKEND");
  for (int i = 0; i < LIBRARIES; ++i) {
    for (int call = 0; call < CALLS; ++call)
      libraries[i]->count();
    EXPECT_EQ(strcmp(libraries[i]->backend(), expected ? expected : "rseq"), 0);
  }
  return unused;
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 1 + LIBRARIES);
  const pthread_t older_than_the_runtime = spawn(work, NULL);
  for (int i = 0; i < LIBRARIES; ++i)
    libraries[i] = contents(open_library(argv[1 + i]));
  STORE(loaded, true);
  run_threads(THREADS, work);
  join(older_than_the_runtime);
  for (int i = 0; i < LIBRARIES; ++i)
    EXPECT_EQ(libraries[i]->counted(), (THREADS + 1) * CALLS);
}
