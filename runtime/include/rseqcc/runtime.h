// The runtime's status. Needs neither Clang nor the plugin, like pause.h and
// slice.h, which it includes. See docs/runtime.md.
#ifndef RSEQCC_RUNTIME_H
#define RSEQCC_RUNTIME_H

#include <rseqcc/pause.h>
#include <rseqcc/slice.h>

#ifdef __cplusplus
extern "C" {
#endif

// How the calling thread runs its sequences: "rseq" or "locked".
const char *rseqcc_backend(void);

// Why, in one line.
const char *rseqcc_backend_reason(void);

// The number of indices: the possible CPUs and one spare. It never changes.
__attribute__((const, nothrow)) unsigned rseqcc_cpu_count(void);

#ifdef __cplusplus
}

namespace rseqcc {
inline unsigned cpu_count() noexcept { return rseqcc_cpu_count(); }
} // namespace rseqcc
#endif

#endif
