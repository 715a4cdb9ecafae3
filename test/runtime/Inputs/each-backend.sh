#!/bin/sh
# Runs a command with libc's rseq area, with the runtime's own, and with locks
# that go by libc's area or by none.
set -eux
no_libc_area=GLIBC_TUNABLES=glibc.pthread.rseq=0
timeout 300 "$@"
timeout 300 env "$no_libc_area" "$@"
timeout 300 env RSEQCC_BACKEND=locked "$@"
timeout 300 env RSEQCC_BACKEND=locked "$no_libc_area" "$@"
