// One thread fills nodes and pushes them; another pops and reads them. Only the
// sequences order the two. An argument names a real mistake to make, for a
// sanitizer to find.

#include "sequences.h"

#include <pthread.h>

enum { NODES = 200 };

static const char *mistake = "";
static volatile long unguarded;

static bool making(const char *name) { return strcmp(mistake, name) == 0; }

static void *produce(void *unused) {
  pin_to_cpu(0);
  for (long i = 1; i <= NODES; ++i) {
    struct node *node =
        malloc(making("overflow") ? sizeof(int) : sizeof(struct node));
    if (!making("overflow"))
      node->uses = i;
    push(node);
  }
  if (making("race"))
    unguarded = 1;
  return unused;
}

static long received;

static void receive(struct node *node) {
  received += node->uses;
  free(node);
}

static void *consume(void *unused) {
  pin_to_cpu(0);
  for (long count = 0; count < NODES;) {
    struct node *node = pop();
    if (node) {
      receive(node);
      ++count;
    } else {
      sched_yield();
    }
  }
  if (making("race"))
    unguarded = 2;
  return unused;
}

int main(int argc, char **argv) {
  expect_backend();
  unpin();
  if (argc > 1)
    mistake = argv[1];
  if (making("uninitialised")) {
    unsigned *volatile garbage = malloc(sizeof(unsigned));
    return put_on_tray(*garbage) == 1;
  }

  pthread_t producer, consumer;
  EXPECT_EQ(pthread_create(&consumer, NULL, consume, NULL), 0);
  EXPECT_EQ(pthread_create(&producer, NULL, produce, NULL), 0);
  pthread_join(producer, NULL);
  pthread_join(consumer, NULL);
  EXPECT_EQ(received, NODES * (NODES + 1) / 2);
}
