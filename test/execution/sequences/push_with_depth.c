// A push that writes the old head's depth plus one into its node, and returns
// it.
// RUN: %check_sequence

#include "../Inputs/nodes.h"
#include "sequence.h"

static RSEQCC_PERCPU(struct node *, heads);

CRITICAL long push(struct node *node) {
  struct node *head = RSEQCC_LOCAL(heads);
  const long depth = head ? head->depth + 1 : 1;
  node->next = head;
  node->depth = depth;
  RSEQCC_LOCAL(heads) = node;
  return depth;
}

CRITICAL struct node *take_all(void) {
  struct node *head = RSEQCC_LOCAL(heads);
  RSEQCC_LOCAL(heads) = NULL;
  return head;
}

static void reset(void) {
  CLEAR_SLOTS(heads);
  reset_nodes();
}

static long contents(unsigned index) {
  return list_total(RSEQCC_AT(heads, index));
}

static long operate(unsigned actor, unsigned operation, long value) {
  if (operation == 0) {
    struct node *node = new_node(actor, value);
    if (!node)
      return 0;
    observe(actor, push(node));
    return value;
  }
  long added = 0;
  struct node *node = take_all();
  for (long depth = list_length(node); depth > 0; --depth) {
    struct node *next = node->next;
    EXPECT_EQ(node->depth, depth);
    added += retire_node(actor, node);
    node = next;
  }
  return added;
}

static void examples(unsigned here) {
  EXPECT_EQ(push(new_node(0, 10)), 1);
  EXPECT_EQ(push(new_node(0, 20)), 2);
  EXPECT_EQ(contents(here), 30);
  EXPECT_EQ(operate(0, 1, 0), -30);
  EXPECT_EQ(push(new_node(0, 30)), 1);
}

int main(void) {
  check_sequence(&(struct sequence){reset, examples, 2, operate, contents});
}
