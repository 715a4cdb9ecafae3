// Several copies of the runtime share a process, each with its own data: the
// program's, a shared one, and static ones in libraries, hidden or not.
//
// RUN: rm -rf %t && mkdir %t
// RUN: %cc -O2 -fPIC -c %{inputs}/library.c -o %t/library.o
// RUN: clang -shared %t/library.o %{shared_runtime} -o %t/shared.so
// RUN: clang -shared %t/library.o %runtime -o %t/visible.so
// RUN: clang -shared %t/library.o %runtime -Wl,--exclude-libs,ALL -o %t/hidden.so
// RUN: %cc %{program} -ldl -o %t/main && %{each_backend} %t/main %t/*.so
//
// Here the program's copy interposes two of them.
// RUN: %cc %{program} -ldl -rdynamic -o %t/main && %{each_backend} %t/main %t/*.so
#include "../Inputs/counter.h"
#include "../Inputs/library.h"
#include "stress.h"

enum { LIBRARIES = 3 };
static const struct library *libraries[LIBRARIES];
static bool visited;

static void step(unsigned actor) {
  count_step(actor);
  for (int i = 0; i < LIBRARIES; ++i)
    libraries[i]->count();
}

static void *visit(void *library) {
  ((const struct library *)library)->count();
  STORE(visited, true);
  return NULL;
}

// Its pause must reach the gates and locks that its sequences use.
static void expect_pause_works(const struct library *library) {
  visited = false;
  library->pause(RSEQCC_ALL);
  const pthread_t visitor = spawn(visit, (void *)library);
  nap(2000);
  EXPECT(!LOAD(visited));
  library->resume(RSEQCC_ALL);
  join(visitor);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 1 + LIBRARIES);
  expect_backend();
  // A thread has one area: without libc's, only the first copy can register.
  const bool all_agree =
      !strstr(rseqcc_backend_reason(), "rseqcc registers the threads");
  for (int i = 0; i < LIBRARIES; ++i) {
    libraries[i] = contents(open_library(argv[1 + i]));
    const char *backend = libraries[i]->backend();
    EXPECT(!all_agree || strcmp(backend, rseqcc_backend()) == 0);
  }
  const unsigned long steps = stress(step, 20).steps;
  EXPECT_EQ(counted(), steps);
  for (int i = 0; i < LIBRARIES; ++i) {
    EXPECT_EQ(libraries[i]->counted(), steps);
    expect_pause_works(libraries[i]);
  }
}
