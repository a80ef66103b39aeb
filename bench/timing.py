"""Times a frame of any program that can be told how many frames to make."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

FPS = 32  # a power of two, so that frames / FPS is exact
SHORT_RUN = 2  # frames

Line = Callable[[int], list[str]]


@dataclass
class Contender:
    """A frame costs the difference between a long run and a short one, so start-up cancels out."""

    line: Line
    folder: Path
    frames: int = 2
    short: list[float] = field(default_factory=list)
    long: list[float] = field(default_factory=list)
    peak_mb: float = 0

    def run(self, frames: int) -> float:
        line = self.line(frames)
        began = time.perf_counter()
        child = subprocess.Popen(line, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        printed = child.stderr.read() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
        if status or "WARNING" in printed or "ERROR" in printed:  # Flitter skips a node that it lacks, and exits with 0
            sys.exit(f"{' '.join(line)} failed: {printed[:2000]}")
        self.peak_mb = usage.ru_maxrss / 1024
        return time.perf_counter() - began

    def calibrate(self, seconds: float) -> None:
        self.run(SHORT_RUN)  # fills the driver's shader cache
        base = self.run(SHORT_RUN)
        while (spent := self.run(SHORT_RUN + self.frames) - base) < seconds and self.frames < 100_000:
            self.frames = int(self.frames * min(8, max(2, 1.3 * seconds / max(spent, 1e-3))))

    @property
    def frame_ms(self) -> float:
        return (min(self.long) - min(self.short)) / self.frames * 1000


def race(lines: Sequence[Line], folder: Path, seconds: float, rounds: int) -> list[Contender]:
    """The programs take turns, and each one's fastest round counts."""
    contenders = [Contender(line, folder) for line in lines]
    for contender in contenders:
        contender.calibrate(seconds)
    for _ in range(rounds):
        for contender in contenders:
            contender.short.append(contender.run(SHORT_RUN))
            contender.long.append(contender.run(SHORT_RUN + contender.frames))
    return contenders


def playing(program: str, *arguments: str) -> Line:
    """Flitter and fragloom take the same flags."""
    return lambda frames: [program, *arguments, "--quiet", "--lockstep", "--fps", str(FPS), "--runtime", str(frames / FPS)]


def rendering(program: str, *arguments: str) -> Line:
    return lambda frames: [program, "render", *arguments, "--quiet", "--fps", str(FPS), "--frames", f"0..{frames}"]


def located(program: str) -> str:
    return str(Path(shutil.which(program) or sys.exit(f"no program at {program}")).absolute())
