#include "system.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace rseqcc_malloc::system {
namespace {

class errno_keeper {
public:
  errno_keeper() = default;
  errno_keeper(const errno_keeper &) = delete;
  errno_keeper &operator=(const errno_keeper &) = delete;
  ~errno_keeper() { errno = saved; }

private:
  int saved = errno;
};

} // namespace

segment *map(size_t length, size_t alignment) {
  const errno_keeper keeper;
  alignment = std::max(alignment, segment_size);
  size_t padded = 0;
  if (__builtin_add_overflow(length, alignment, &padded))
    return nullptr;
  void *mapped = mmap(nullptr, padded, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;

  // The highest start that fits: the kernel maps downwards, so segments end up
  // adjacent and count as one against its limit on mappings.
  const size_t after = (address_of(mapped) + segment_size) % alignment;
  const size_t before = alignment - after;
  char *start = static_cast<char *>(mapped) + before;
  unmap(mapped, before);
  unmap(start + length, after);
  return reinterpret_cast<segment *>(start);
}

segment *remap(segment *mapping, size_t old_length, size_t length) {
  const errno_keeper keeper;
  if (mremap(mapping, old_length, length, 0) != MAP_FAILED)
    return mapping;
  segment *target = errno == ENOMEM ? map(length) : nullptr;
  // A move that fails may have unmapped its target, which another thread may
  // have mapped since. So the target is left alone.
  if (target && mremap(mapping, old_length, length,
                       MREMAP_MAYMOVE | MREMAP_FIXED, target) != MAP_FAILED)
    return target;
  return nullptr;
}

void unmap(void *start, size_t length) {
  const errno_keeper keeper;
  // Splitting a mapping fails when the process has too many of them.
  if (length != 0 && munmap(start, length) != 0)
    madvise(start, length, MADV_DONTNEED);
}

void populate([[maybe_unused]] void *start, [[maybe_unused]] size_t length) {
#ifdef MADV_POPULATE_WRITE
  const errno_keeper keeper;
  madvise(start, length, MADV_POPULATE_WRITE);
#endif
}

void discard(void *start, size_t length) {
  const errno_keeper keeper;
  // The kernel refuses for pages that mlock holds.
  if (madvise(start, length, MADV_DONTNEED) != 0)
    std::memset(start, 0, length);
}

void fail(const char *message) {
  for (const char *part : {"rseqcc_malloc: ", message, "\n"})
    if (write(STDERR_FILENO, part, std::strlen(part)) < 0)
      break;
  std::abort();
}

} // namespace rseqcc_malloc::system
