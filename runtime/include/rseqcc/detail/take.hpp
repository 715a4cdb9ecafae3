// How the structures empty a word of another CPU's slot.
#ifndef RSEQCC_DETAIL_TAKE_HPP
#define RSEQCC_DETAIL_TAKE_HPP

namespace rseqcc::detail {

// Returns `word` and leaves zero. The caller has paused the word's index, which
// stops writers but not threads that peek, so the store must be atomic.
template <class T> T take(T &word) noexcept {
  const T value = word;
  __atomic_store_n(&word, T{}, __ATOMIC_RELAXED);
  return value;
}

} // namespace rseqcc::detail

#endif
