"""Runs static programs under qemu and says what became of each."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

# A guest may take this long to boot, and as long as ten programs that hang.
BOOT_SECONDS = 300
MOST_HANGS = 10


@dataclass
class Command:
    program: Path
    arguments: tuple
    environment: dict
    seconds: int


@dataclass
class Outcome:
    # The exit status, minus the fatal signal, or None if it never ended.
    status: Optional[int]
    output: str


def emulator(guest):
    return f"qemu-system-{guest.arch}" if guest.machine else f"qemu-{guest.arch}"


def capture(words, seconds, environment=None):
    try:
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            timeout=seconds,
        )
        status, output = done.returncode, done.stdout
    except subprocess.TimeoutExpired as expired:
        status, output = None, expired.output or b""
    return Outcome(status, output.decode(errors="replace").replace("\r", ""))


def run_in_user_mode(guest, command):
    words = [shutil.which(emulator(guest)), command.program, *command.arguments]
    return capture(words, command.seconds, command.environment)


def write_initramfs(archive, init, commands):
    root = archive.with_suffix(".files")
    (root / "bin").mkdir(parents=True)
    (root / "init").symlink_to(init)
    paths = {}
    lines = []
    for command in commands:
        if command.program not in paths:
            path = f"bin/{len(paths)}-{command.program.name}".replace("=", "-")
            (root / path).symlink_to(command.program)
            paths[command.program] = path
        settings = [f"{name}={value}" for name, value in command.environment.items()]
        words = [str(command.seconds), *settings, "/" + paths[command.program]]
        lines.append("\t".join([*words, *command.arguments]) + "\n")
    (root / "commands").write_text("".join(lines))
    with archive.open("wb") as output:
        subprocess.run(
            "cpio --create --quiet --null --dereference -H newc -R 0:0".split(),
            input=os.fsencode("\0".join(["init", "commands", "bin", *paths.values()])),
            stdout=output,
            cwd=root,
            check=True,
        )


def read_console(console, count):
    """Splits what Inputs/init.c printed into `count` outcomes."""
    frames = re.finditer(r"^@begin\n(.*?)\n@end (-?\d+|none)$", console, re.M | re.S)
    outcomes = []
    end = 0
    for frame in frames:
        status = None if frame[2] == "none" else int(frame[2])
        outcomes.append(Outcome(status, frame[1]))
        end = frame.end()
    if len(outcomes) < count:
        outcomes.append(Outcome(None, f"{console[end:]}\nthe guest stopped here"))
    unreached = Outcome(None, "the guest stopped before this program")
    return outcomes + [unreached] * (count - len(outcomes))


def boot(guest, kernel, init, commands):
    """Boots `kernel` once and runs all of `commands` in it, in order."""
    options = f"RSEQCC_GUEST={guest.name} quiet loglevel=3 panic=-1 mitigations=off"
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "initramfs")
        write_initramfs(archive, init, commands)
        words = [emulator(guest), *guest.machine.split()]
        words += "-m 1G -nodefaults -display none -serial stdio -no-reboot".split()
        words += ["-kernel", kernel, "-initrd", archive]
        words += ["-append", f"{options} {guest.kernel_options}"]
        seconds = BOOT_SECONDS + sum(each.seconds for each in commands[:MOST_HANGS])
        return read_console(capture(words, seconds).output, len(commands))
