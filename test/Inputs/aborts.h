// Visits every abort point of a program, and checks that the visit was real.
#ifndef RSEQCC_TEST_ABORTS_H
#define RSEQCC_TEST_ABORTS_H

#include "check.h"

#include <rseqcc/testing.h>

// rseqcc_abort_at for tests, to which every error is a failure.
static inline bool abort_at(const struct rseqcc_abort_point *point,
                            void (*operation)(void *),
                            void (*interference)(void *), void *context) {
  const int result = rseqcc_abort_at(point, operation, interference, context);
  if (result < 0)
    perror(point->function);
  EXPECT(result >= 0);
  return result == 1;
}

static inline unsigned offset_in_range(const struct rseqcc_abort_point *point) {
  return (unsigned)((uintptr_t)point->instruction - point->range->start_ip);
}

// Whether this is the commit, or the last access of a sequence that has none.
static inline bool ends_range(const struct rseqcc_abort_point *point) {
  size_t count = 0;
  const struct rseqcc_abort_point *points = rseqcc_get_abort_points(&count);
  return point + 1 == points + count || point[1].range != point->range;
}

// Calls `visit`, which says whether it aborted there, for each point. Fails
// unless each critical function was aborted at the very end of a range.
static inline void
abort_everywhere(bool (*visit)(const struct rseqcc_abort_point *)) {
  size_t count = 0;
  const struct rseqcc_abort_point *points = rseqcc_get_abort_points(&count);
  EXPECT(count > 0);
  bool *reached = (bool *)calloc(count, sizeof(bool));
  EXPECT(reached != NULL);
  size_t visited = 0;
  size_t aborted = 0;
  for (size_t i = 0; i < count; ++i) {
    const bool edge = !offset_in_range(&points[i]) || ends_range(&points[i]);
    if (!edge && mix(0, i) % 100 >= scaled(100))
      continue;
    // An unplanned preemption can divert an attempt before it gets there.
    for (unsigned tries = edge ? 4 : 2; tries > 0 && !reached[i]; --tries)
      reached[i] = visit(&points[i]);
    ++visited;
    aborted += reached[i];
  }
  for (size_t i = 0; i < count; ++i) {
    if (!ends_range(&points[i]))
      continue;
    bool finished = false;
    for (size_t j = 0; j < count && !finished; ++j)
      finished = reached[j] && ends_range(&points[j]) &&
                 strcmp(points[i].function, points[j].function) == 0;
    expect_at(points[i].function, 0, "an abort at the last instruction",
              finished);
  }
  free(reached);
  printf("aborted at %zu of %zu instructions\n", aborted, visited);
}

#endif
