"""Prints a C file with a critical function of a given shape and size."""

import sys

shape, size = sys.argv[1], int(sys.argv[2])
print("int sched_getcpu(void);")
print(f"struct slot {{ unsigned long n, a[{size}]; }} *slots;")
start = "{ struct slot *s = &slots[sched_getcpu()]; unsigned long v = s->n;"
critical = "__attribute__((rseq_critical)) void"

if shape == "functions":
    for i in range(size):
        print(f"{critical} f{i}(void) {start} if (v < {i + 9}) s->n = v + 1; }}")
elif shape == "doubling":
    print("static unsigned long h0(unsigned long v) { return v * v + 1; }")
    for i in range(size):
        print(f"static unsigned long h{i + 1}(unsigned long v)")
        print(f"{{ return h{i}(h{i}(v)); }}")
    print(f"{critical} f(void) {start} s->n = h{size}(v); }}")
else:
    print(f"{critical} f(void) {start}")
    for i in range(size):
        print(
            {
                "straight": f"v = v * 3 + s->a[{i}];",
                "branches": f"if (v & {i + 1}) v += s->a[{i}];",
                "live": f"unsigned long v{i} = v = v * v + s->a[{i}];",
            }[shape]
        )
    if shape == "live":
        print("".join(f"v = v * v ^ v{i};" for i in range(size)))
    print("s->n = v; }")
