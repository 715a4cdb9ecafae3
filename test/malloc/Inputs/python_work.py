"""Allocates from threads and a child process, and writes lines for sort."""

import concurrent.futures
import ctypes
import hashlib
import json
import os
import random
import sys
import zlib


def round_trip(seed):
    generator = random.Random(seed)
    table = {str(i): "x" * generator.randrange(2000) for i in range(2000)}
    text = zlib.decompress(zlib.compress(json.dumps(table).encode(), 1))
    assert json.loads(text) == table
    return text


backend = getattr(ctypes.CDLL(None), "rseqcc_malloc_backend", None)
if backend:
    backend.restype = ctypes.c_char_p
print("backend:", backend().decode() if backend else "glibc", flush=True)

if os.fork() == 0:
    generator = random.Random(0)
    with open(sys.argv[1], "w") as lines:
        # With fewer lines than this, sort uses one thread.
        lines.writelines(f"{generator.getrandbits(64):x}\n" for _ in range(300000))
    sys.exit()

with concurrent.futures.ThreadPoolExecutor(4) as pool:
    texts = b"".join(pool.map(round_trip, range(8)))
assert os.wait()[1] == 0
print("python:", hashlib.sha256(texts).hexdigest())
