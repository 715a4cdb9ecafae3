"""Random C expressions whose behaviour is defined for every input."""

INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"]
REALS = ["f32", "f64"]
ARRAYS = {"u8": "many_u8", "i16": "many_i16", "u32": "many_u32", "i64": "many_i64"}
NODE_FIELDS = ["u64", "i32", "u16", "i8"]
BIT_FIELDS = ["low", "middle", "high"]
HELPERS = """divide remainder min max add_saturating subtract_or_zero
    checked_add checked_sub checked_mul""".split()
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]

# The edges of each target's immediates.
EDGES = [0, 1, 2, 3, 7, 10, 0x7F, 0xFF, 0x7FF, 0xFFF, 0xFFFF, 0xFFF000, 0xFF00FF00]


def bits(kind):
    return int(kind[1:])


class Expressions:
    def __init__(self, random, use_reals):
        self.random = random
        self.use_reals = use_reals
        self.variables = {}  # name -> type
        self.reads_staged = False

    def chance(self, percent):
        return self.random.randrange(100) < percent

    def any_type(self):
        real = self.use_reals and self.chance(35)
        return self.random.choice(REALS if real else INTEGERS)

    def constant(self, kind):
        pick = self.random.choice
        if kind in REALS:
            return f"({kind}){pick(['0.0', '-0.0', '1.0', '0.1', '-2.5', '1e19'])}"
        value = pick(
            [pick(EDGES), 1 << self.random.randrange(64), self.random.getrandbits(64)]
        )
        value = (value + pick([0, 0, 0, 1, -1])) * pick([1, 1, -1])
        return f"({kind}){value % (1 << bits(kind)):#x}"

    def index(self):
        if self.chance(30):
            return str(self.random.randrange(8))
        return f"{self.of_type(self.random.choice(INTEGERS), 0)} & 7"

    def load(self):
        pick = self.random.choice
        order = pick(["__ATOMIC_RELAXED", "__ATOMIC_ACQUIRE"])
        kind = pick(INTEGERS)
        forms = [
            lambda: f"s->x_{kind}",
            lambda: f"s->x_{kind}",
            lambda: f"s->{pick(BIT_FIELDS + ['x_bool', 'far'])}",
            lambda: f"s->{pick(list(ARRAYS.values()))}[{self.index()}]",
            lambda: f"s->node->x_{pick(NODE_FIELDS)}",
            lambda: pick([f"io->table[{self.index()}]", "shared"]),
            lambda: pick(
                [
                    f"__atomic_load_n(&s->x_{kind}, {order})",
                    f"*(volatile {kind} *)&s->x_{kind}",
                ]
            ),
        ]
        if self.reads_staged:
            forms.append(lambda: f"s->staged_{pick(['u64', 'i16'])}[{self.index()}]")
        return pick(forms)()

    def pointer(self):
        """An address that is compared or stored, but never followed."""
        return self.random.choice(
            [
                "s->pointer",
                "s->pointer",
                f"(char *){self.constant('u64')}",
                "(char *)&shared",
                f"&landmarks[{self.random.randrange(8)}]",
            ]
        )

    def leaf(self, kind):
        real = kind in REALS
        names = [n for n, k in self.variables.items() if (k in REALS) == real]
        if names and self.chance(55):
            return f"({kind}){self.random.choice(names)}"
        if self.chance(35):
            return self.constant(kind)
        source = f"s->x_{self.random.choice(REALS)}" if real else self.load()
        return f"({kind}){source}"

    def condition(self, depth):
        form = self.random.randrange(10)
        if form == 0 and depth > 0:
            joint = self.random.choice(["&&", "||", "&", "|", "^"])
            return f"({self.condition(depth - 1)} {joint} {self.condition(depth - 1)})"
        if form == 1:
            kind = self.random.choice(INTEGERS)
            return f"!({self.of_type(kind, depth)} & {self.leaf(kind)})"
        comparison = self.random.choice(COMPARISONS)
        if form == 3:
            return f"((u64)s->pointer {comparison} (u64){self.pointer()})"
        kind = self.any_type()
        text = f"({self.of_type(kind, depth)} {comparison} {self.leaf(kind)})"
        return f"!{text}" if form == 2 else text

    def of_type(self, kind, depth):
        if depth == 0 or self.chance(15):
            return self.leaf(kind)
        a, b = self.of_type(kind, depth - 1), self.of_type(
            kind, depth // 2 and depth - 1
        )
        if self.chance(10):
            return f"({kind})({self.condition(depth - 1)} ? {a} : {b})"
        operation = self.real_operation if kind in REALS else self.integer_operation
        return f"({kind})({operation(kind, a, b, depth - 1)})"

    def real_operation(self, kind, a, b, depth):
        pick = self.random.choice
        suffix = "f" if kind == "f32" else ""
        return pick(
            [
                f"{a} {pick('+-*/')} {b}",
                f"{a} {pick('+-*/')} {b}",
                pick([f"-{a}", f"__builtin_{pick(['fabs', 'sqrt'])}{suffix}({a})"]),
                self.of_type(self.any_type(), depth),
            ]
        )

    def integer_operation(self, kind, a, b, depth):
        pick = self.random.choice
        width = bits(kind)
        # Unsigned and no narrower than int, so that nothing overflows.
        wide = max(width, 32)
        long = "ll" if wide == 64 else ""
        amount = pick([f"({b} & {width - 1})", self.random.randrange(width)])
        divisor = pick([3, 4, 7, 10, 64, 100])
        forms = [
            lambda: f"(u{wide}){a} {pick('+-*')} (u{wide}){b}",
            lambda: f"(u{wide}){a} {pick('+-')} (u{wide}){b}",
            lambda: f"{a} {pick(['&', '|', '^', '& ~'])} {b}",
            lambda: pick([f"~{a}", f"-(u{wide}){a}", f"{a} {pick('/%')} {divisor}"]),
            lambda: pick([f"(u{wide}){a} << {amount}", f"{a} >> {amount}"]),
            lambda: f"{pick(HELPERS)}_{kind}({a}, {b})",
            lambda: f"{pick(HELPERS)}_{kind}({a}, {b})",
            lambda: f"__builtin_rotate{pick(['left', 'right'])}{width}"
            f"({a}, {pick([b, amount])})",
            lambda: pick(
                [
                    f"__builtin_{pick(['popcount', 'parity', 'ffs'])}{long}({a})",
                    f"__builtin_{pick(['clzg', 'ctzg'])}((u{width}){a}, {width})",
                    f"__builtin_bswap{max(width, 16)}({a})",
                ]
            ),
            lambda: self.of_type(pick(INTEGERS), depth),
            lambda: self.condition(depth),
            lambda: pick(
                [f"(u64){self.pointer()}", f"__builtin_elementwise_bitreverse({a})"]
            ),
        ]
        if self.use_reals:
            conversion = pick([f"truncate_{kind}", "bits_of"])
            forms += [lambda: f"{conversion}({self.of_type(pick(REALS), depth)})"] * 2
        return pick(forms)()
