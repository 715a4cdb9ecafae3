"""Turns a valid function into one that breaks a rule."""

from functions import Function

IN_SEQUENCE = [
    "s->forbidden += 1;",
    "STAGE(s->forbidden, s->forbidden + 1);",
    "{ const u64 old = s->forbidden; STAGE(s->forbidden, old * 3 ^ 1); }",
    "STAGE(s->coins[1], s->coins[shared & 7] + 1);",
    "COMMIT(s->forbidden, 1); COMMIT(s->coins[0], 2);",
    "for (u64 i = s->forbidden & 7; i > 0; --i) s->forbidden += i;",
    "for (u64 i = s->forbidden & 7; i > 0; --i) COMMIT(s->coins[i], 0);",
    "memset(s->coins, 0, 40);",
    "__atomic_fetch_add(&s->forbidden, 1, __ATOMIC_RELAXED);",
    "__atomic_exchange_n(&io->before, 1, __ATOMIC_RELAXED);",
    "io->results[2] += s->forbidden;",
    "io->results[s->forbidden & 1] = 1;",
    "if (s->forbidden) io->results[2] = 1;",
    "external(s);",
    "((void (*)(void))s->forbidden)();",
    '__asm__ volatile("nop");',
    "STAGE(s->forbidden, rseqcc_cpu() + rseqcc_cid());",
    "STAGE(s->forbidden, per_thread);",
]

AFTER_COMMIT = [
    "s->forbidden = 1;",
    "STAGE(s->forbidden, 1);",
    "external(s);",
    "external(&s->forbidden);",
    "external(io); io->after = s->forbidden;",
]

SLOTS = [
    "&array[CPU % 16]",
    "&array[CPU & 1]",
    "&array[GETCPU >> 1]",
    "&array[CID / 2]",
    "&array[CPU < 4 ? CPU : 4]",
    "&array[(u8)CPU]",
    "&RSEQCC_AT(by_cpu, CPU % 2)",
    "io->slots",
]

DECLARATIONS = ["void external(void *);", "extern _Thread_local u64 per_thread;"]


def mutant(seed, target):
    function = Function(seed, target, to_mutate=True)
    faults = IN_SEQUENCE + AFTER_COMMIT + SLOTS
    choice = seed % len(faults)
    fault = faults[choice]
    if choice < len(IN_SEQUENCE):
        position = function.random.randrange(len(function.statements) + 1)
        function.statements.insert(position, [fault])
    elif choice < len(IN_SEQUENCE) + len(AFTER_COMMIT):
        function.epilogue.insert(0, fault)
    else:
        function.slot = fault
    return function
