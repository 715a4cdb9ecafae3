// Makes a system call fail for this thread and its descendants, with seccomp.
// The few kernel definitions are here because musl comes without them.
#ifndef RSEQCC_TEST_RUNTIME_SANDBOX_H
#define RSEQCC_TEST_RUNTIME_SANDBOX_H

#include "check.h"

#include <sys/prctl.h>

// With an `error` of 0 the call does nothing and appears to succeed.
static inline void refuse(unsigned number, unsigned error) {
  enum { LOAD_WORD = 0x20, JUMP_IF_EQUAL = 0x15, RETURN = 0x06 };
  enum { FAIL = 0x50000, ALLOW = 0x7fff0000, FILTER_MODE = 2 };
  const struct {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
  } filter[] = {{LOAD_WORD, 0, 0, 0},
                {JUMP_IF_EQUAL, 0, 1, number},
                {RETURN, 0, 0, FAIL | error},
                {RETURN, 0, 0, ALLOW}};
  const struct {
    unsigned short length;
    const void *filter;
  } program = {COUNT_OF(filter), filter};
  EXPECT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L), 0);
  EXPECT_EQ(prctl(PR_SET_SECCOMP, (long)FILTER_MODE, &program), 0);
}

#endif
