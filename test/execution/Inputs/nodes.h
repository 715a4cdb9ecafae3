// List nodes for the sequences. Each actor keeps its spare ones to itself.
#ifndef RSEQCC_TEST_NODES_H
#define RSEQCC_TEST_NODES_H

#include "stress.h"

struct node {
  struct node *next;
  long value, depth;
};

enum { NODES_PER_ACTOR = 8, NODES = STRESS_ACTORS * NODES_PER_ACTOR };

static struct node nodes[NODES];
static struct node *spare_nodes[STRESS_ACTORS];

// Returns the change in the lists' total, given the result of a pop.
static inline long retire_node(unsigned actor, struct node *node) {
  if (!node)
    return 0;
  node->next = spare_nodes[actor];
  spare_nodes[actor] = node;
  return -node->value;
}

// Returns null when the actor has none left.
static inline struct node *new_node(unsigned actor, long value) {
  struct node *node = spare_nodes[actor];
  if (node) {
    spare_nodes[actor] = node->next;
    node->value = value;
  }
  return node;
}

static inline void reset_nodes(void) {
  memset((void *)spare_nodes, 0, sizeof spare_nodes);
  for (unsigned i = 0; i < NODES; ++i)
    retire_node(i / NODES_PER_ACTOR, &nodes[i]);
}

// Fails on a cycle.
static inline long list_length(const struct node *node) {
  long length = 0;
  for (; node; node = node->next)
    EXPECT(++length <= NODES);
  return length;
}

static inline long list_total(const struct node *node) {
  long total = 0;
  for (long left = list_length(node); left > 0; --left, node = node->next)
    total += node->value;
  return total;
}

#endif
