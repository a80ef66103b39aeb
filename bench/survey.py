"""Sets the native back end's pictures of Shadertoy projects beside llvmpipe's. It needs Pillow.

Two correct renderers can differ widely, as `fract(sin(x) * 43758.5)` and chaotic feedback magnify the last bit. So each
difference is judged beside the project's own noise: how much llvmpipe's picture changes under a tiny nudge.
"""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops, ImageStat

STILL = ["--quiet", "--size", "128x72", "--frame", "9", "--date", "2030-01-31T18:00"]
FPS, NUDGED_FPS = "7", "7.0001"
WAVES = "".join(f"#define {wave}(x) ({wave}((x) * 1.000001) * .99999)\n" for wave in ("sin", "cos", "tan"))
NUDGE = WAVES + "#define fract(x) fract((x) * 1.0000002)\n"
MOST_SECONDS = 60
# Differences are means, in steps of 255. One under this is not looked into.
UNSEEN = 1.0
TIMES_THE_NOISE = 2.5
# Shrinking by this much evens out a grain whose pattern differs.
GRAIN = 4
NO_DRIVER = {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}


class NoPicture(Exception):
    pass


def render(engine: str, device: str, project: Path, picture: Path, fps: str = FPS) -> None:
    """With no driver to fall back on, a native picture is wholly native."""
    line = [engine, "render", str(project), *STILL, "--fps", fps, "--device", device, "-o", str(picture)]
    environment = os.environ | (NO_DRIVER if device == "native" else {})
    try:
        child = subprocess.run(line, capture_output=True, env=environment, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise NoPicture(f"over {MOST_SECONDS} s") from None
    if child.returncode:
        raise NoPicture(*re.findall("error: .*", child.stderr.decode(errors="replace"))[:1] or [f"status {child.returncode}"])


def nudged(project: Path, copy: Path) -> Path:
    content = json.loads(project.read_bytes())
    for tab in content.get("Shader", content)["renderpass"]:
        tab["code"] = NUDGE + tab["code"]
    copy.write_text(json.dumps(content))
    return copy


def difference(one: Path, other: Path) -> float:
    shrunk = (Image.open(picture).convert("RGB").reduce(GRAIN) for picture in (one, other))
    return float(max(ImageStat.Stat(ImageChops.difference(*shrunk)).mean))


@dataclass
class Survey:
    engine: str
    peer: str
    pictures: Path

    def reference(self, project: Path, is_nudged: bool = False) -> Path | None:
        """llvmpipe's picture. It is kept for later runs, as an empty file if there is none."""
        picture = self.pictures / f"{project.stem}.{'nudged' if is_nudged else 'llvmpipe'}.png"
        if not picture.exists():
            source, fps = (nudged(project, self.pictures / project.name), NUDGED_FPS) if is_nudged else (project, FPS)
            try:
                render(self.peer, "llvmpipe", source, picture, fps)
            except NoPicture:
                picture.touch()
        return picture if picture.stat().st_size else None

    def verdict(self, project: Path) -> tuple[str, str]:
        ours, theirs = self.pictures / f"{project.stem}.native.png", self.reference(project)
        try:
            render(self.engine, "native", project, ours)
        except NoPicture as cause:
            return "do not run natively" if theirs else "run on neither", str(cause)
        if not theirs:
            return "run only natively", ""
        if (gap := difference(ours, theirs)) < UNSEEN:
            return "look the same", ""
        again = self.reference(project, is_nudged=True)
        noise = difference(theirs, again) if again else 0
        if gap < UNSEEN + TIMES_THE_NOISE * noise:
            return "differ within their noise", ""
        return "differ by more than their noise", f"differs by {gap:.1f}, and its noise is {noise:.1f}"

    def report(self, projects: list[Path]) -> None:
        self.pictures.mkdir(parents=True, exist_ok=True)
        verdicts = []
        for project in projects:
            verdict, detail = self.verdict(project)
            verdicts.append(verdict)
            if detail:
                print(project.name, detail, flush=True)
        for verdict in sorted(set(verdicts), key=verdicts.count, reverse=True):
            print(f"{verdicts.count(verdict)} of {len(projects)} {verdict}")
