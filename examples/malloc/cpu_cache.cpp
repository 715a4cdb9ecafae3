// The slow paths take a whole list out of the cache, work on it in private and
// put one back. Another thread may have started a list in between, or this one
// may have moved to another CPU: the list that is displaced goes to the central
// heap. No lock is held during a sequence or a pause.
#include "cpu_cache.hpp"

#include "central.hpp"
#include "system.hpp"

#include <utility>

namespace rseqcc_malloc::cpu_cache {
namespace {

[[rseq::critical]] free_block *exchange(size_t id, free_block *list) {
  free_block *&top = caches.local()[id];
  free_block *old = top;
  top = list;
  return old;
}

[[rseq::critical]] bool start_list(size_t id, free_block *block) {
  free_block *&top = caches.local()[id];
  if (top)
    return false;
  top = block;
  return true;
}

// Freeing a block twice makes its list a cycle.
void check_length(size_t id, size_t length) {
  if (length > classes[id].capacity)
    system::fail("double free or use after free");
}

size_t length_of(size_t id, const free_block *list) {
  size_t length = 0;
  for (; list; list = list->next)
    check_length(id, ++length);
  return length;
}

// Moves up to a batch off the list, and returns the rest.
free_block *unlink_batch(size_t id, free_block *list, central::batch &batch) {
  size_t count = 0;
  for (; list && count < classes[id].batch; list = list->next)
    batch.blocks[count++] = list;
  batch.count = count;
  return list;
}

void give_list(size_t id, free_block *list) {
  for (size_t given = 0; list; given += classes[id].batch) {
    check_length(id, given + 1);
    central::batch batch;
    list = unlink_batch(id, list, batch);
    central::give(id, batch);
  }
}

// Spares the CPUs that the program never ran on a pause.
bool looks_empty(const free_lists &lists) {
  return std::none_of(lists.begin(), lists.end(), [](free_block *const &top) {
    return rseqcc::peek(top) != nullptr;
  });
}

} // namespace

void *refill(size_t id) {
  central::batch batch;
  central::take(id, batch);
  if (batch.count == 0)
    return nullptr;

  // These stores are independent, so their cache misses overlap. Following a
  // list that another CPU built would take the misses one after another.
  free_block *list = nullptr;
  size_t room = classes[id].capacity;
  for (size_t i = batch.count - 1; i > 0; --i)
    list = new (batch.blocks[i]) free_block{list, --room};
  give_list(id, exchange(id, list));
  return batch.blocks[0];
}

void insert(size_t id, void *pointer) {
  auto *block = new (pointer) free_block{nullptr, classes[id].capacity - 1};
  if (start_list(id, block))
    return;
  central::batch batch;
  block->next = unlink_batch(id, exchange(id, nullptr), batch);
  if (block->next)
    block->room = block->next->room - 1;
  give_list(id, exchange(id, block));
  central::give(id, batch);
}

void drain() {
  for (unsigned cpu = 0; cpu < caches.size(); ++cpu) {
    if (looks_empty(caches[cpu]))
      continue;
    free_lists lists;
    {
      const rseqcc::pause guard(cpu);
      lists = std::exchange(caches[cpu], {});
    }
    for (size_t id = 1; id < class_count; ++id)
      give_list(id, lists[id]);
  }
}

size_t cached_bytes() {
  size_t bytes = 0;
  for (unsigned cpu = 0; cpu < caches.size(); ++cpu) {
    if (looks_empty(caches[cpu]))
      continue;
    const rseqcc::pause guard(cpu);
    for (size_t id = 1; id < class_count; ++id)
      bytes += length_of(id, caches[cpu][id]) * classes[id].size;
  }
  return bytes;
}

} // namespace rseqcc_malloc::cpu_cache
