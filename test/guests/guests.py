"""The emulated machines that tests run on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Guest:
    name: str
    arch: str
    # Options of qemu-system. With none, programs run under qemu-user.
    machine: str = ""
    kernel_options: str = ""
    # Whether it runs the portable suites, or only the tests that name it.
    runs_suites: bool = True

    @property
    def backend(self):
        return "rseq" if self.machine else "locked"


# `max` has BTI and pointer authentication. The standard signing algorithm and
# SVE are very slow to emulate.
ARM = "-M virt,gic-version=3 -cpu max,pauth-impdef=on,sve=off"

GUESTS = {
    guest.name: guest
    for guest in [
        Guest("aarch64", "aarch64", f"{ARM} -smp 4"),
        Guest("riscv64", "riscv64", "-M virt -smp 4"),
        Guest("aarch64-user", "aarch64"),
        Guest("riscv64-user", "riscv64"),
        Guest(
            "hotplug",
            "aarch64",
            "-M virt,gic-version=3 -cpu cortex-a72 -smp 64",
            "maxcpus=4",
            runs_suites=False,
        ),
        # Before 2.41, glibc registers an area too short for the extension.
        Guest(
            "slices",
            "x86_64",
            "-cpu max -smp 4",
            "console=ttyS0 GLIBC_TUNABLES=glibc.pthread.rseq=0",
            runs_suites=False,
        ),
    ]
}
