#include "sequences.h"

static RSEQCC_PERCPU(struct shard, shards);

__attribute__((rseq_critical)) void add(long amount) {
  RSEQCC_LOCAL(shards).count += amount;
}

__attribute__((rseq_critical)) void add_half_of(int amount) {
  RSEQCC_LOCAL(shards).halves += amount * 0.5;
}

__attribute__((rseq_critical)) void push(struct node *node) {
  struct shard *shard = &RSEQCC_LOCAL(shards);
  node->next = shard->head;
  RSEQCC_COMMIT_RELEASE(shard->head, node);
}

__attribute__((rseq_critical)) struct node *pop(void) {
  struct shard *shard = &RSEQCC_LOCAL(shards);
  struct node *node = shard->head;
  if (node)
    shard->head = node->next;
  return node;
}

__attribute__((rseq_critical)) unsigned put_on_tray(unsigned seed) {
  struct shard *shard = &RSEQCC_LOCAL(shards);
  const uint16_t filled = shard->filled;
  if (filled == TRAY_SIZE)
    return 0;
  const uint8_t byte = scramble(seed, filled);
  RSEQCC_STAGE(shard->tray[filled], byte);
  shard->filled = filled + 1;
  return byte;
}

__attribute__((rseq_critical)) unsigned take_from_tray(void) {
  struct shard *shard = &RSEQCC_LOCAL(shards);
  const uint16_t filled = shard->filled;
  if (filled == 0)
    return 0;
  const uint8_t byte = shard->tray[filled - 1];
  shard->filled = filled - 1;
  return byte;
}

const struct shard *shard_at(unsigned index) {
  return &RSEQCC_AT(shards, index);
}
