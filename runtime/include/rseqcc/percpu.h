// Per-CPU objects in C. See docs/runtime.md.
#ifndef RSEQCC_PERCPU_H
#define RSEQCC_PERCPU_H

#include <rseqcc/critical.h>
#include <rseqcc/detail/storage.h>

#include <errno.h>

// Declares `name`, a variable or a member with one `type` for each index. While
// its bytes are zero, as a global's are, its first use gives it zeroed slots
// that are never freed.
//
// The handle poses as a function pointer: that remembers `type`, agrees with
// its own redeclaration, and cannot be indexed by mistake.
// NOLINTBEGIN(bugprone-macro-parentheses): this is a declarator
#define RSEQCC_PERCPU(type, name)                                              \
  __typeof__(type) *(*name)(struct rseqcc_detail_handle *)
// NOLINTEND(bugprone-macro-parentheses)
struct rseqcc_detail_handle;

// The slot of this attempt's CPU, as an lvalue. Only in a critical function.
#define RSEQCC_LOCAL(name) RSEQCC_AT(name, rseqcc_cpu())

// The slot of `index`, which is below rseqcc_cpu_count(), as an lvalue.
#define RSEQCC_AT(name, index)                                                 \
  (*(RSEQCC_DETAIL_SLOT_TYPE(name) *)rseqcc_detail_slot(                       \
      (uintptr_t *)&(name), RSEQCC_DETAIL_SLOT_LAYOUT(name), index))

// Gives `name` zeroed slots now. Yields 0, or ENOMEM.
#define RSEQCC_PERCPU_INIT(name)                                               \
  (((name) = (__typeof__(name))rseqcc_detail_allocate(                         \
        RSEQCC_DETAIL_SLOT_LAYOUT(name)))                                      \
       ? 0                                                                     \
       : ENOMEM)

// Frees the slots that RSEQCC_PERCPU_INIT gave. No thread may be using them.
#define RSEQCC_PERCPU_DESTROY(name) rseqcc_detail_free((uintptr_t)(name))

#define RSEQCC_DETAIL_SLOT_TYPE(name) __typeof__(*(name)(NULL))
#define RSEQCC_DETAIL_SLOT_LAYOUT(name)                                        \
  sizeof(RSEQCC_DETAIL_SLOT_TYPE(name)),                                       \
      __alignof__(RSEQCC_DETAIL_SLOT_TYPE(name))

#endif
