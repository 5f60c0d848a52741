"""A copy of swap.py with made-up drop-ins and releases, and a made-up game to run it on."""

from __future__ import annotations

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DROPINS = Path(__file__).resolve().parents[2] / "dropin"
PYTHON = os.environ.get("PYTHON", sys.executable)

HEADER = "// A made-up engine.\nclass Scheduler {\n    void update(float dt);\n};\n"
SOURCE = r"""#define SAY \
 text("a // b")
void Scheduler::update(float dt) {
    CCASSERT(dt >= 0, "no = way");
    if (paused) CCLOG("paused");
    SAY;
    time += dt;
}
"""
HEADER_PRINT, SOURCE_PRINT = "a41279bbba3e0649", "2090d04523e1e59f"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


class SwapCase(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.top = Path(scratch.name).resolve()
        self.dropins = self.top / "ccsched" / "dropin"
        write(self.top / "ccsched" / "Cargo.toml", "")
        for folder, name in ("1.0", "CCScheduler"), ("2.0", "CCScheduler"), ("fork", "Scheduler"):
            for suffix in ".h", ".cpp":
                text = f"#define CCSCHED_DROPIN // {folder}{suffix}\n"
                write(self.dropins / folder / (name + suffix), text)
        shutil.copy(DROPINS / "swap.py", self.dropins)
        shutil.copytree(DROPINS / "swapper", self.dropins / "swapper")
        # This halves the time of each run.
        compileall.compile_dir(self.dropins / "swapper", quiet=2)
        write(self.dropins / "shipped.txt", "")
        # These are written out, because a change to how they are made would outdate the real ones.
        write(
            self.dropins / "releases.txt",
            f"# A comment.\n{HEADER_PRINT} {SOURCE_PRINT} 2.0 engine 2.0\n",
        )
        write(
            self.dropins / "outlines.txt", f"{HEADER_PRINT} 68Ah160Q\n{SOURCE_PRINT} wEjDAhPmvD0Q\n"
        )
        self.game = self.top / "my gäme"
        self.engine = self.game / "cocos2d"
        self.header, self.source = self.add_engine(self.engine / "cocos" / "base")

    def add_engine(self, folder: Path, name: str = "CCScheduler") -> tuple[Path, Path]:
        write(folder / f"{name}.h", HEADER)
        write(folder / f"{name}.cpp", SOURCE)
        return folder / f"{name}.h", folder / f"{name}.cpp"

    def files(self) -> dict[Path, bytes | None]:
        return {p: p.read_bytes() if p.is_file() else None for p in self.top.rglob("*")}

    def swap(self, *options: str, status: int = 0) -> str:
        command = [PYTHON, str(self.dropins / "swap.py"), str(self.game), *options]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, output)
        self.assertNotIn("Traceback", output)
        return output

    def refused(self, reason: str, *options: str) -> None:
        before = self.files()
        self.assertIn(reason, self.swap(*options, status=1))
        self.assertEqual(self.files(), before)

    def assert_holds(self, folder: str) -> None:
        for path in self.header, self.source:
            self.assertEqual(path.read_bytes(), (self.dropins / folder / path.name).read_bytes())

    def swap_and_undo(self, *options: str, folder: str = "2.0") -> str:
        before = self.files()
        output = self.swap(*options)
        self.assert_holds(folder)
        self.assertIn("already in place", self.swap())
        self.swap("--undo")
        self.assertEqual(self.files(), before)
        return output
