"""Sets fragloom's pictures of ISF effects and GL Transitions beside their own players' in Chromium. It needs Pillow."""

import base64
import json
import math
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageOps, ImageStat

HERE = Path(__file__).resolve().parent
PHOTOGRAPHS = [HERE / "../docs/images" / name for name in ("aurora.jpg", "recipes.jpg", "tutorial.jpg")]
# With sides that are powers of two, coordinates are exact in both, and so are the hashes made from them.
SIZE, FPS, FRAME, DATE, PROGRESS = (256, 128), 8, 7, "2030-01-31T18:00", 0.4
FIRST_IMAGES = ["inputImage", "startImage", "endImage"]
ALIKE_DECIBELS = 35
EFFECTS_A_PAGE = 12


@dataclass
class Effect:
    file: Path
    images: dict[str, Path]
    imported: dict[str, Path]
    values: dict[str, float]

    @classmethod
    def read(cls, file: Path, pictures: list[Path]) -> "Effect":
        text, imported = file.read_text(errors="replace"), {}
        if file.suffix == ".fs":
            header = json.loads(text[text.index("/*") + 2 : text.index("*/")], strict=False)
            inputs = header.get("INPUTS", [])
            names = [one["NAME"] for one in inputs if one["TYPE"] == "image"]
            names.sort(key=lambda name: name not in FIRST_IMAGES)
            has_progress = any(one["NAME"] == "progress" for one in inputs)
            listed = header.get("IMPORTED") or {}
            listed = listed if isinstance(listed, dict) else {one["NAME"]: one for one in listed}
            imported = {name: file.parent / one["PATH"] for name, one in listed.items()}
        else:
            names, has_progress = ["from", "to", *re.findall(r"uniform\s+sampler2D\s+(\w+)", text)], True
        images = {name: pictures[index % len(pictures)] for index, name in enumerate(names)}
        return cls(file, images, imported, {"progress": PROGRESS} if has_progress else {})

    def job(self, is_mended: bool) -> dict[str, Any]:
        """The ISF player loads no imported picture by itself."""
        vertex, images = self.file.with_suffix(".vs"), self.images | (self.imported if is_mended else {})
        return {
            "name": self.file.stem,
            "isIsf": self.file.suffix == ".fs",
            "fragment": self.file.read_text(errors="replace"),
            "vertex": vertex.read_text(errors="replace") if vertex.exists() else None,
            "images": {name: str(picture) for name, picture in images.items()},
            "values": self.values,
        }


def pixels(file: str) -> dict[str, Any]:
    picture = Image.open(file).convert("RGBA")
    return {"size": picture.size, "pixels": base64.b64encode(picture.tobytes()).decode()}


def over_black(picture: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", SIZE, "black"), picture.convert("RGBA")).convert("RGB")


def decibels(one: Image.Image, other: Image.Image) -> float:
    squared = sum(rms**2 for rms in ImageStat.Stat(ImageChops.difference(one, other)).rms) / 3
    return 10 * math.log10(255**2 / squared) if squared else math.inf


@dataclass
class Players:
    engine: str
    bundle: Path
    pictures: Path
    is_mended: bool

    def in_chromium(self, effects: list[Effect]) -> list[dict[str, str]]:
        jobs, file = [effect.job(self.is_mended) for effect in effects], self.pictures / "job.json"
        pictures = {picture: pixels(picture) for job in jobs for picture in job["images"].values()}
        clock = {"fps": FPS, "frame": FRAME, "date": DATE}
        file.write_text(json.dumps(clock | {"effects": jobs, "pictures": pictures, "size": SIZE, "isMended": self.is_mended}))
        answers: list[dict[str, str]] = json.loads(subprocess.check_output([HERE / "peers/chromium", file, self.bundle]))
        return answers

    def verdict(self, effect: Effect, answer: dict[str, str]) -> tuple[str, str]:
        ours = self.pictures / f"{effect.file.name}.png"
        options = ["--quiet", f"--size={SIZE[0]}x{SIZE[1]}", f"--fps={FPS}", f"--frame={FRAME}", f"--date={DATE}"]
        options += [f"-D{name}={value}" for name, value in (effect.images | effect.values).items()]
        child = subprocess.run([self.engine, "render", effect.file, *options, "-o", ours], capture_output=True, text=True)
        if child.returncode:
            return "do not run", child.stderr.strip().splitlines()[0]
        if "error" in answer:
            return "run only in fragloom", answer["error"].strip().splitlines()[0]
        drawn = ImageOps.flip(Image.frombytes("RGBA", SIZE, base64.b64decode(answer["pixels"])))
        # A transition's canvas holds premultiplied colours.
        theirs = over_black(drawn) if effect.file.suffix == ".fs" else drawn.convert("RGB")
        theirs.save(ours.with_suffix(".player.png"))
        if (likeness := decibels(over_black(Image.open(ours)), theirs)) < ALIKE_DECIBELS:
            return f"are under {ALIKE_DECIBELS} dB", f"{likeness:.1f} dB"
        return f"reach {ALIKE_DECIBELS} dB", ""

    def report(self, files: list[Path]) -> None:
        self.pictures.mkdir(parents=True, exist_ok=True)
        inputs = [self.pictures.resolve() / f"{photograph.stem}.png" for photograph in PHOTOGRAPHS]
        for photograph, picture in zip(PHOTOGRAPHS, inputs, strict=True):
            ImageOps.fit(Image.open(photograph), SIZE).save(picture)
        verdicts = []
        for first in range(0, len(files), EFFECTS_A_PAGE):
            effects = [Effect.read(file, inputs) for file in files[first : first + EFFECTS_A_PAGE]]
            for effect, answer in zip(effects, self.in_chromium(effects), strict=True):
                verdict, detail = self.verdict(effect, answer)
                verdicts.append(verdict)
                if detail:
                    print(f"{effect.file.name}: {detail}", flush=True)
        for verdict in sorted(set(verdicts), key=verdicts.count, reverse=True):
            print(f"{verdicts.count(verdict)} of {len(files)} {verdict}")
