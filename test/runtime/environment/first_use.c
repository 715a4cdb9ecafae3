// There is no init call: the first use, of the process and of a thread, may
// come from anywhere. The argument says where.
//
// RUN: %cc %{program} -o %t
// RUN: for place in constructor thread destructor handler; do \
// RUN:   %{each_backend} %t $place || exit; done
#include "../Inputs/counter.h"

static pthread_key_t key;

// glibc passes main's arguments to constructors.
static void before_libc(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "constructor") == 0)
    count();
}
__attribute__((used, section(".preinit_array"))) static void (*const early)(
    int, char **) = before_libc;

static void in_destructor(void *unused) {
  (void)unused;
  count();
}

static void in_handler(int number) {
  (void)number;
  count();
}

static void *in_thread(void *place) {
  if (strcmp(place, "thread") == 0)
    count();
  else if (strcmp(place, "destructor") == 0)
    pthread_setspecific(key, &key);
  else if (strcmp(place, "handler") == 0)
    raise(SIGUSR1);
  return NULL;
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 2);
  pthread_key_create(&key, in_destructor);
  signal(SIGUSR1, in_handler);
  join(spawn(in_thread, argv[1]));
  EXPECT_EQ(counted(), 1);
  expect_backend();
}
