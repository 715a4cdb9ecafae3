// Sequences of different shapes, so that a build mode meets many instructions.
#ifndef RSEQCC_TEST_SEQUENCES_H
#define RSEQCC_TEST_SEQUENCES_H

#include "check.h"

struct node {
  struct node *next;
  long uses;
};

enum { TRAY_SIZE = 5 };

struct shard {
  long count;
  double halves;
  struct node *head;
  uint16_t filled;
  uint8_t tray[TRAY_SIZE];
};

void add(long amount);
void add_half_of(int amount);
void push(struct node *node);
struct node *pop(void);

// Each returns the byte that it moved, or 0 if the tray is full or empty.
unsigned put_on_tray(unsigned seed);
unsigned take_from_tray(void);

const struct shard *shard_at(unsigned index);

// The byte that put_on_tray stores at `position`.
static inline uint8_t scramble(unsigned seed, unsigned position) {
  const unsigned mixed = seed / (position + 1) + (seed << position) % 7;
  return (uint8_t)(mixed + (unsigned)__builtin_popcount(mixed)) | 1U;
}

#endif
