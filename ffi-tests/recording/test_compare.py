"""test_compare.py LIBRARY_FOLDER GAME OBJECT...: runs swap.py --compare on a made-up game.

GAME is uneven.cpp's build for experiments, and the objects are its engine's. The "stock" scheduler
is the drop-in once more, which is like a real one in that it gets no cures.
"""

from __future__ import annotations

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY, GAME, *OBJECTS = (Path(argument).resolve() for argument in sys.argv[1:])
sys.path.insert(0, str(ROOT / "dropin"))
parse = importlib.import_module("swapper.toolchain").parse

MAKEFILE = f"""
game: main.o libcocos2d.a
\t@echo "linking -o it's"; c++ -o $@ $^ -L'{LIBRARY}' -Wl,-rpath,'{LIBRARY}' -lccsched -pthread
main.o:
\tc++ -std=c++11 -DSTANDIN_VERSION=302 -DCCSCHED_DROPIN_RECORD=1 -I'../my engine/base' \\
\t    -I'{ROOT}/include' -I'{ROOT}/ffi-tests/dropin/engine/3.x' -MMD -MF main.d -c main.cpp -o $@
"""


class Compare(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.game = Path(scratch.name).resolve()
        base, self.build = self.game / "my engine" / "base", self.game / "proj.linux"
        shutil.copytree(ROOT / "dropin" / "3.2-3.7.1", base)
        # A real stock scheduler lacks this class, so it would not clash with the engine's.
        other_name = "#define SchedulerActionTimer OtherActionTimer\n"
        (base / "CCScheduler.h.stock").write_text(other_name + (base / "CCScheduler.h").read_text())
        shutil.copy(base / "CCScheduler.cpp", base / "CCScheduler.cpp.stock")
        self.build.mkdir()
        (self.game / "play.txt").write_text("recording 1\nend\n")

    def compare(self, status: int, *recordings: str) -> str:
        command = [sys.executable, "-B", str(ROOT / "dropin" / "swap.py"), ".", "--compare"]
        result = subprocess.run(
            [*command, *recordings], cwd=self.game, capture_output=True, text=True, check=False
        )
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, output)
        self.assertNotIn("Traceback", output)
        return output

    def test_both_are_built_and_only_the_dropin_gets_the_cures(self) -> None:
        (self.build / "Makefile").write_text(MAKEFILE)
        subprocess.run(["ar", "rcs", self.build / "libcocos2d.a", *OBJECTS], check=True)
        for name, cures in ("plain.txt", "none"), ("cured.txt", "keep-remainder"):
            settings = {"CCSCHED_RECORD": str(self.game / name), "CCSCHED_CURES": cures}
            subprocess.run([GAME], env={**os.environ, **settings}, capture_output=True, check=True)
        before = sorted(self.game.rglob("*"))

        plain, cured = self.compare(1, "plain.txt", "cured.txt").split("cured.txt on the stock")
        self.assertEqual(plain.count("8 calls in 13 frames, all the same"), 2)
        self.assertIn("make the same calls", plain)
        self.assertRegex(plain, r"median frame: [\d.]+ on the stock scheduler, and [\d.]+ on the")
        stock, dropin = cured.split("cured.txt on the drop-in")
        self.assertIn("frame 3 differs", stock)
        self.assertIn("10 calls in 13 frames, all the same", dropin)
        self.assertNotIn("median frame", dropin)
        self.assertEqual(sorted(self.game.rglob("*")), before)

    def test_what_is_missing_is_named(self) -> None:
        self.assertIn("no recording at other.txt", self.compare(2, "other.txt"))
        self.assertIn("No build was found", self.compare(2, "play.txt"))
        (self.build / "Makefile").write_text("all:\n")
        self.assertIn("does not link a program with the engine", self.compare(2, "play.txt"))
        (self.build / "Makefile").write_text(MAKEFILE.replace("-std=c++11", "-std=none"))
        (self.build / "libcocos2d.a").touch()
        self.assertIn("could not be built", self.compare(2, "play.txt"))
        for path in list(self.game.rglob("*.stock")):
            path.unlink()
        self.assertIn("not swapped", self.compare(2, "play.txt"))

    def test_cmakes_commands_are_understood(self) -> None:
        (self.build / "link.txt").write_text("c++ -O2 a.o b.o -o bin/game lib/libcocos2d.a\n")
        text = (
            f"make[1]: Entering directory '{self.build}'\n"
            'cd "a b" && ccache c++ -DA=\\"1\\" -include x/cmake_pch.hxx -MT a.o -o a.o -c a.cpp\n'
            "cmake -E cmake_link_script link.txt --verbose=\n"
            f"make[1]: Leaving directory '{self.build}'\n"
            ": && c++ a.o -o game -Wl,--dependency-file=game.d && :\n"
        )
        commands = [c.instead(r"\.(o|cpp)$", ["in"], "out") for c in parse(text, "/top")]
        self.assertEqual(
            [(command.folder, " ".join(command.words)) for command in commands],
            [
                (f"{self.build}/a b", 'ccache c++ -DA="1" in -o out'),
                (f"{self.build}", "c++ -O2 in lib/libcocos2d.a -o out"),
                ("/top", "c++ in -o out"),
            ],
        )


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "--quiet"])
