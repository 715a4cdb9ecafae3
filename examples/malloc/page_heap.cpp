#include "page_heap.hpp"

#include "locks.hpp"
#include "system.hpp"

namespace rseqcc_malloc::page_heap {
namespace {

// Free spans of one state, by length.
class span_pool {
public:
  [[nodiscard]] size_t pages() const { return total_pages; }

  void add(span *run) {
    lists[run->pages].push(run);
    occupied[run->pages / 64] |= uint64_t{1} << (run->pages % 64);
    total_pages += run->pages;
  }

  void remove(const span *run) {
    lists[run->pages].remove(run);
    if (!lists[run->pages].front())
      occupied[run->pages / 64] &= ~(uint64_t{1} << (run->pages % 64));
    total_pages -= run->pages;
  }

  [[nodiscard]] span *best_fit(size_t pages) const {
    uint64_t long_enough = ~uint64_t{0} << (pages % 64);
    for (size_t word = pages / 64; word < occupied.size(); ++word) {
      if (const uint64_t bits = occupied[word] & long_enough)
        return lists[(word * 64) + __builtin_ctzl(bits)].front();
      long_enough = ~uint64_t{0};
    }
    return nullptr;
  }

  [[nodiscard]] span *longest() const {
    for (size_t word = occupied.size(); word-- > 0;)
      if (occupied[word] != 0)
        return lists[(word * 64) + floor_log2(occupied[word])].front();
    return nullptr;
  }

private:
  std::array<span_list, segment_pages> lists{};
  std::array<uint64_t, segment_pages / 64> occupied{};
  size_t total_pages = 0;
};

constexpr size_t usable_pages = segment_pages - header_pages;

span_pool clean_spans;
span_pool dirty_spans;
size_t mapped_pages;

span_pool &pool_of(const span *run) {
  return run->state == span_state::dirty ? dirty_spans : clean_spans;
}

bool is_free(const span *run) {
  return run->state == span_state::clean || run->state == span_state::dirty;
}

span *span_before(const span *run) {
  return page_of(run) == header_pages ? nullptr : span_at(start_of(run) - 1);
}

span *span_after(span *run) {
  return page_of(run) + run->pages == segment_pages ? nullptr
                                                    : run + run->pages;
}

void describe(span *run, size_t pages, span_state state) {
  run->pages = static_cast<uint16_t>(pages);
  run->state = state;
  const auto page = static_cast<uint16_t>(page_of(run));
  segment &owner = segment_of(run);
  owner.first_page[page] = owner.first_page[page + pages - 1] = page;
}

void set_class(const span *run, size_t id) {
  segment &owner = segment_of(run);
  std::fill_n(&owner.first_page[page_of(run)], run->pages, page_of(run));
  std::fill_n(&owner.page_class[class_index(start_of(run))], run->pages, id);
}

// Pools the pages, as one span with any neighbours in the same state.
span *add_free(span *run, size_t pages, span_state state) {
  describe(run, pages, state);
  span_pool &pool = pool_of(run);
  if (const span *after = span_after(run); after && after->state == state) {
    pool.remove(after);
    pages += after->pages;
  }
  if (span *before = span_before(run); before && before->state == state) {
    pool.remove(before);
    pages += before->pages;
    run = before;
  }
  describe(run, pages, state);
  pool.add(run);
  return run;
}

// Takes the first `pages` pages of a free span out of its pool.
void take_front(span *run, size_t pages) {
  pool_of(run).remove(run);
  if (run->pages == pages)
    return;
  span *rest = run + pages;
  describe(rest, run->pages - pages, run->state);
  pool_of(rest).add(rest);
}

span *add_segment() {
  segment *added = system::map(segment_size);
  if (!added)
    return nullptr;
  mapped_pages += usable_pages;
  return add_free(&added->spans[header_pages], usable_pages, span_state::clean);
}

void keep_dirty_pages(size_t most) {
  while (dirty_spans.pages() > most) {
    span *run = dirty_spans.longest();
    dirty_spans.remove(run);
    system::discard(start_of(run), run->pages * page_size);
    run = add_free(run, run->pages, span_state::clean);
    if (run->pages == usable_pages) {
      clean_spans.remove(run);
      mapped_pages -= usable_pages;
      system::unmap(&segment_of(run), segment_size);
    }
  }
}

// Faulting a page in again costs far more than allocating it, so some stay: a
// segment's worth, and more for a larger heap.
void release_pages(span *run, size_t pages) {
  add_free(run, pages, span_state::dirty);
  const size_t used = mapped_pages - clean_spans.pages() - dirty_spans.pages();
  const size_t limit = segment_pages + (used / 4);
  if (dirty_spans.pages() > limit)
    keep_dirty_pages(limit / 2);
}

bool grow(span *run, size_t pages) {
  size_t reach = run->pages;
  for (span *next = span_after(run); reach < pages; next = span_after(next)) {
    if (!next || !is_free(next))
      return false;
    reach += next->pages;
  }
  while (run->pages < pages) {
    span *next = span_after(run);
    const size_t taken = std::min<size_t>(next->pages, pages - run->pages);
    take_front(next, taken);
    describe(run, run->pages + taken, span_state::large);
  }
  return true;
}

} // namespace

allocation allocate(size_t pages, size_t id) {
  const lock_guard guard(page_lock);
  span *run = dirty_spans.best_fit(pages);
  if (!run)
    run = clean_spans.best_fit(pages);
  if (!run)
    run = add_segment();
  if (!run)
    return {nullptr, false};

  const bool is_zero = run->state == span_state::clean;
  take_front(run, pages);
  describe(run, pages, id == no_class ? span_state::large : span_state::blocks);
  if (id != no_class)
    set_class(run, id);
  return {run, is_zero};
}

void release(span *run) {
  const lock_guard guard(page_lock);
  if (run->state == span_state::blocks)
    set_class(run, no_class);
  release_pages(run, run->pages);
}

bool resize(span *run, size_t pages) {
  const lock_guard guard(page_lock);
  if (pages >= run->pages)
    return grow(run, pages);
  const size_t surplus = run->pages - pages;
  describe(run, pages, span_state::large);
  release_pages(run + pages, surplus);
  return true;
}

bool trim() {
  const lock_guard guard(page_lock);
  const bool any = dirty_spans.pages() != 0;
  keep_dirty_pages(0);
  return any;
}

} // namespace rseqcc_malloc::page_heap
