// One thread runs a library's sequence, another closes the library, and then
// the kernel reads the first thread's descriptor.
//
// RUN: %cc -O2 -shared -fPIC %{inputs}/library.c %{shared_runtime} -o %t.shared.so
// RUN: %cc -O2 -shared -fPIC %{inputs}/library.c %runtime -o %t.static.so
// RUN: clang %include -O2 %s -pthread -ldl -o %t
// RUN: %{each_backend} %t %t.shared.so && %{each_backend} %t %t.static.so
#include "../Inputs/library.h"

static const struct library *library;
static bool counted, signalled;

static void handle(int number) {
  (void)number;
  STORE(signalled, true);
}

static void *work(void *unused) {
  for (int i = 0; i < 10; ++i)
    library->count();
  STORE(counted, true);
  // Sleeping would let the kernel forget the descriptor.
  while (!LOAD(signalled))
    ;
  return unused;
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 2);
  signal(SIGUSR1, handle);
  void *handle = open_library(argv[1]);
  library = contents(handle);
  const pthread_t worker = spawn(work, NULL);
  AWAIT(LOAD(counted));
  EXPECT_EQ(dlclose(handle), 0);
  pthread_kill(worker, SIGUSR1);
  join(worker);
  // The crash needs luck with the scheduler. This does not.
  EXPECT(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != NULL);
}
