// The blocks that no CPU has cached. They move in batches, under the lock of
// their class `id`.
#ifndef RSEQCC_MALLOC_CENTRAL_HPP
#define RSEQCC_MALLOC_CENTRAL_HPP

#include "size_classes.hpp"

namespace rseqcc_malloc::central {

struct batch {
  size_t count;
  std::array<void *, max_batch> blocks;
};

// Takes up to a batch of blocks, and none only if the system has no memory.
void take(size_t id, batch &taken);
void give(size_t id, const batch &given);

// Returns every waiting block to its span, and empty spans to the page heap.
void trim();

} // namespace rseqcc_malloc::central

#endif
