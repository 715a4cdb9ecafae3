// Shows the runtime's system calls to spy(), which the test defines. Link with
// -Wl,--wrap=syscall.
#ifndef RSEQCC_TEST_RUNTIME_SPY_H
#define RSEQCC_TEST_RUNTIME_SPY_H

// May change the arguments.
static void spy(long number, long arguments[6]);

long __real_syscall(long number, ...);

// On every target, variadic integers travel as named ones do.
long __wrap_syscall(long number, long a, long b, long c, long d, long e) {
  long arguments[6] = {a, b, c, d, e, 0};
  spy(number, arguments);
  return __real_syscall(number, arguments[0], arguments[1], arguments[2],
                        arguments[3], arguments[4], arguments[5]);
}

#endif
