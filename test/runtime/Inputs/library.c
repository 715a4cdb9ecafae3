// A shared library with a counter of its own.
#include "counter.h"

#include "library.h"

static void count_once(void) { count(); }

const struct library library = {count_once, counted, rseqcc_backend,
                                rseqcc_pause, rseqcc_resume};
