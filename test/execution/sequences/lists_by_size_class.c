// Pushes and pops a list, in an array of heads indexed by size class.
// RUN: %check_sequence

#include "../Inputs/nodes.h"
#include "sequence.h"

enum { CLASSES = 2 };

struct cache {
  struct node *heads[CLASSES];
};
static RSEQCC_PERCPU(struct cache, caches);

CRITICAL void push(unsigned size_class, struct node *node) {
  struct node **head = &RSEQCC_LOCAL(caches).heads[size_class];
  node->next = *head;
  *head = node;
}

CRITICAL struct node *pop(unsigned size_class) {
  struct node **head = &RSEQCC_LOCAL(caches).heads[size_class];
  struct node *node = *head;
  if (node)
    *head = node->next;
  return node;
}

static void reset(void) {
  CLEAR_SLOTS(caches);
  reset_nodes();
}

static long contents(unsigned index) {
  const struct cache *cache = &RSEQCC_AT(caches, index);
  return list_total(cache->heads[0]) + list_total(cache->heads[1]);
}

static long operate(unsigned actor, unsigned operation, long value) {
  if (operation >= CLASSES)
    return retire_node(actor, pop(operation - CLASSES));
  struct node *node = new_node(actor, value);
  if (!node)
    return 0;
  push(operation, node);
  return value;
}

static void examples(unsigned here) {
  operate(0, 1, 10);
  operate(0, 1, 20);
  operate(0, 0, 40);
  EXPECT_EQ(contents(here), 70);
  EXPECT_EQ(pop(1)->value, 20);
  EXPECT_EQ(pop(1)->value, 10);
  EXPECT(!pop(1));
  EXPECT_EQ(pop(0)->value, 40);
}

int main(void) {
  check_sequence(
      &(struct sequence){reset, examples, 2 * CLASSES, operate, contents});
}
