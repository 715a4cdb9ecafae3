// Functions that have no definition: the plugin replaces every call to them.
// A call that reaches code generation proves that the plugin did not run.
#ifndef RSEQCC_DETAIL_MARKERS_H
#define RSEQCC_DETAIL_MARKERS_H

#include <sched.h>
#include <stddef.h>

// `clang -E` loads the plugin's attribute but does not run its action.
#if !defined(__RSEQCC__) && __has_attribute(rseq_critical)
#define __RSEQCC__ 1 // NOLINT(bugprone-reserved-identifier)
#endif

#define RSEQCC_DETAIL_MARKER                                                   \
  __attribute__((                                                              \
      nothrow, error("the rseqcc plugin did not run: compile with Clang and "  \
                     "-fplugin=rseqcc.so (with -save-temps, add "              \
                     "-fpass-plugin=rseqcc.so)")))

// Without debug locations of its own, a wrapper's errors land on its caller.
#ifdef __clang__
#define RSEQCC_DETAIL_WRAPPER __attribute__((always_inline, nodebug)) inline
#else
#define RSEQCC_DETAIL_WRAPPER __attribute__((always_inline)) inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

RSEQCC_DETAIL_MARKER unsigned rseqcc_detail_cpu(void);
RSEQCC_DETAIL_MARKER unsigned rseqcc_detail_cid(void);
RSEQCC_DETAIL_MARKER void rseqcc_detail_commit(volatile void *to,
                                               const void *from, size_t size,
                                               size_t align, int order);
RSEQCC_DETAIL_MARKER void rseqcc_detail_stage(volatile void *to,
                                              const void *from, size_t size,
                                              size_t align);

// A critical function may use sched_getcpu() and nothing of ours. Compiled
// without the plugin it would be a silent race.
#ifndef __RSEQCC__
RSEQCC_DETAIL_MARKER int rseqcc_detail_sched_getcpu(void);
#define sched_getcpu() rseqcc_detail_sched_getcpu()
#endif

#ifdef __cplusplus
}
#endif

#endif
