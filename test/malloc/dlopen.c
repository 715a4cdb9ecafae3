// A program on the allocator loads and unloads a library that has sequences and
// a runtime of its own. A program on glibc loads and unloads the allocator.
//
// RUN: %cc -O1 -fno-builtin -DLIBRARY -shared -fPIC %s -o %t.so \
// RUN:   -L%build/lib -lrseqcc -Wl,-rpath,%build/lib
// RUN: %cc -O1 -fno-builtin %s %runtime -ldl -o %t
// RUN: %on_both_backends env LD_PRELOAD=%library %t guest %t.so
// RUN: %on_both_backends %t allocator %library
#include "Inputs/heap_check.h"

#include <dlfcn.h>
#include <signal.h>

#ifdef LIBRARY

static RSEQCC_PERCPU(long, calls);
static char *from_constructor;
static _Thread_local char allocated_on_first_use[64 * KIB];

__attribute__((constructor)) static void load(void) {
  from_constructor = allocate_filled(100, 3);
}

__attribute__((rseq_critical)) static long count_call(void) {
  return ++RSEQCC_LOCAL(calls);
}

void *run(void *unused) {
  (void)unused;
  expect_backend();
  EXPECT(count_call() > 0 && ++allocated_on_first_use[0] == 1);
  EXPECT(holds_only(from_constructor, 3, 100));
  return allocate_filled(1, 4);
}

#else

static void *find(void *library, const char *name) {
  void *symbol = dlsym(library, name);
  EXPECT(symbol != NULL);
  return symbol;
}

static void use_guest(void *library) {
  void *block = NULL;
  pthread_join(start_thread((void *(*)(void *))find(library, "run"), NULL),
               &block);
  EXPECT(malloc_usable_size(block) == 16 && holds_only(block, 4, 1));
  free(block);
}

static void use_allocator(void *library) {
  void *(*allocate)(size_t) = (void *(*)(size_t))find(library, "malloc");
  void (*release)(void *) = (void (*)(void *))find(library, "free");
  EXPECT(allocate != malloc);
  release(memset(allocate(100), 1, 100));
}

static void ignore(int number) { (void)number; }

int main(int argc, char **argv) {
  EXPECT(argc == 3);
  expect_backend();
  const bool guest = strcmp(argv[1], "guest") == 0;
  (void)signal(SIGUSR1, ignore);
  for (int i = 0; i < 20; ++i) {
    void *library = dlopen(argv[2], RTLD_NOW);
    EXPECT(library != NULL);
    const char *(*backend)(void) = (const char *(*)(void))find(
        guest ? RTLD_DEFAULT : library, "rseqcc_malloc_backend");
    EXPECT(strcmp(backend(), rseqcc_backend()) == 0);
    (guest ? use_guest : use_allocator)(library);
    EXPECT(dlclose(library) == 0);
    // The kernel reads the last sequence's descriptor to deliver a signal.
    (void)raise(SIGUSR1);
  }
}

#endif
