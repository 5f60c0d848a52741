"""What --convert writes, and --undo takes back. tools/packaging/check builds the result."""

from __future__ import annotations

import itertools
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

from fixture import DROPINS, SwapCase, write

CMAKE = "# 注释\nadd_library(cocos2d\n  base/CCScheduler.cpp)\n"
ANDROID = """\
LOCAL_MODULE := first
include $(BUILD_STATIC_LIBRARY)
LOCAL_SRC_FILES := base/CCScheduler.cpp
include $(BUILD_STATIC_LIBRARY)
$(call import-module,other)
"""
MARK = " # added by ccsched's swap.py"

# Runs a script, and ends the process at once as its Nth change of a file's name returns.
KILLER = """
import os, runpy, sys
left = [int(sys.argv.pop(1))]
def deadly(change):
    def call(*paths):
        change(*paths)
        left[0] -= 1
        if not left[0]:
            os._exit(9)
    return call
os.rename, os.replace, os.remove = deadly(os.rename), deadly(os.replace), deadly(os.remove)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class Convert(SwapCase):
    def setUp(self) -> None:
        super().setUp()
        self.ccsched = self.dropins.parent
        for name in "LICENSE", "include/ccsched.h", "include/ccsched.hpp", "dropin/kit/settings.h":
            write(self.ccsched / name, name + "\n")
        shutil.copy(DROPINS / "kit" / "gitignore", self.dropins / "kit")
        self.kit = self.engine / "ccsched-dropin"
        self.cmake = self.engine / "cocos" / "CMakeLists.txt"
        self.android = self.engine / "cocos" / "Android.mk"
        write(self.cmake, CMAKE)
        write(self.android, ANDROID)
        self.convert = self.archive("x86_64-unknown-linux-gnu")

    def archive(self, target: str) -> tuple[str, str]:
        """Unpacks a prebuilt copy, and returns the options that convert its platform."""
        folder = self.top / target
        write(folder / "include" / "ccsched.h", (self.ccsched / "include/ccsched.h").read_text())
        write(folder / "lib" / "libccsched.a", f"the library for {target}")
        write(folder / "lib" / "pkgconfig" / "ccsched.pc", f"rust_target={target}\n")
        return "--prebuilt", str(folder)

    def test_it_adds_relative_lines_once_and_takes_them_back(self) -> None:
        before = self.files()
        self.swap(*self.convert)
        self.assertEqual(
            self.cmake.read_text(encoding="utf-8"),
            CMAKE + 'include("${CMAKE_CURRENT_LIST_DIR}/../ccsched-dropin/swap.cmake")'
            f"{MARK}\nccsched_swap(cocos2d){MARK}\n",
        )
        lines = self.android.read_text().splitlines()
        self.assertEqual([i for i, line in enumerate(lines) if line.endswith(MARK)], [3, 4, 7])
        converted = self.files()
        for options in self.convert, ():
            self.assertIn("already in place", self.swap(*options))
            self.assertEqual(self.files(), converted)
        self.swap("--undo")
        self.assertEqual(self.files(), before)

    def test_a_build_file_keeps_the_way_that_it_was_saved(self) -> None:
        for end, encoding, ends in (
            ("\r\n", "utf-8-sig", True),
            ("\r\n", "gbk", False),
            ("\r", "utf-8", True),
            ("\n", "utf-16", False),
        ):
            with self.subTest(end=end, encoding=encoding):
                text = CMAKE.strip().replace("\n", end) + end * ends
                self.cmake.write_bytes(text.encode(encoding))
                before = self.files()
                self.swap(*self.convert)
                lines = self.cmake.read_bytes().decode(encoding).split(end)
                self.assertEqual(lines[:3], CMAKE.splitlines())
                self.assertEqual(lines[4:], ["ccsched_swap(cocos2d)" + MARK] + [""] * ends)
                self.swap("--undo")
                self.assertEqual(self.files(), before)

    def test_later_edits_survive_an_update_and_the_undoing(self) -> None:
        self.swap(*self.convert)
        write(self.cmake, "first()\n" + self.cmake.read_text(encoding="utf-8") + "last()\n")
        for path in self.kit / "settings.h", self.kit / "LICENSE", Path(f"{self.source}.dropin"):
            write(path, "mine")
        self.swap()
        self.assertEqual((self.kit / "settings.h").read_text(), "mine")
        self.swap("--undo")
        self.assertEqual(self.cmake.read_text(encoding="utf-8"), f"first()\n{CMAKE}last()\n")
        self.assertEqual(
            sorted(path.name for path, data in self.files().items() if data == b"mine"),
            ["CCScheduler.cpp.dropin.old", "LICENSE.old", "settings.h"],
        )

    def test_it_can_be_killed_after_any_step(self) -> None:
        stock = self.files()
        self.swap(*self.convert)
        converted = self.files()
        for options, finish, result in (
            (("--undo",), ("--undo",), stock),
            (self.convert, self.convert, converted),
            (self.convert, ("--undo",), stock),
        ):
            for step in itertools.count(1):
                self.swap(*(self.convert if options == ("--undo",) else ("--undo",)))
                script = [self.dropins / "swap.py", self.game, *options]
                killer = [sys.executable, "-c", KILLER, str(step), *map(str, script)]
                if subprocess.run(killer, capture_output=True, check=False).returncode == 0:
                    break
                self.swap(*finish)
                self.assertEqual(self.files(), result, f"{options} killed at step {step}")
            self.assertGreater(step, 10)

    def test_a_plain_swap_can_be_converted_once_its_build_lines_are_gone(self) -> None:
        before = self.files()
        self.swap()
        write(self.cmake, CMAKE + "target_link_libraries(cocos2d ccsched::ccsched)\n")
        self.refused("links ccsched already", *self.convert)
        write(self.cmake, CMAKE)
        self.swap(*self.convert)
        self.swap("--undo")
        self.assertEqual(self.files(), before)

    def test_platforms_add_up_and_never_mix_versions(self) -> None:
        self.swap(*self.convert)
        android = self.archive("aarch64-linux-android")
        self.assertIn("Converted: aarch64-linux-android, x86_64-unknown", self.swap(*android))
        self.assertIn(">= 21 && (defined(__aarch64__))", self.header.read_text())
        write(self.ccsched / "include" / "ccsched.h", "a later version")
        self.refused("another version", *android)
        self.refused("Web builds keep the stock", "--target", "wasm32-unknown-emscripten")
        self.refused("not a Rust target", "--target", "../../x")

    def test_a_build_file_that_it_cannot_edit_changes_nothing(self) -> None:
        write(self.android, "LOCAL_SRC_FILES := base/CCScheduler.cpp\n")
        self.refused("has no place for the line", *self.convert)

    def test_an_edit_made_while_cargo_runs_is_not_written_over(self) -> None:
        library = self.ccsched / "target" / "a-b" / "release" / "libccsched.a"
        write(library, "built")
        for name, line in ("rustc", "echo host: c-d"), ("cargo", f"echo mine >> '{self.cmake}'"):
            write(self.top / "bin" / name, f"#!/bin/sh\n{line}\n")
            (self.top / "bin" / name).chmod(0o755)
        path = f"{self.top / 'bin'}:{os.environ['PATH']}"
        with mock.patch.dict(os.environ, PATH=path, CARGO_TARGET_DIR=""):
            self.assertIn("was edited while", self.swap("--target", "a-b", status=1))
            self.assertEqual(self.cmake.read_text(encoding="utf-8"), CMAKE + "mine\n")
            write(self.top / "bin" / "cargo", "#!/bin/sh\n")
            self.assertIn("Converted: a-b.", self.swap("--target", "a-b"))
        self.assertEqual((self.kit / "prebuilt" / "a-b" / "libccsched.a").read_text(), "built")

    def test_git_drops_nothing_in_silence(self) -> None:
        subprocess.run(["git", "init", "--quiet", self.game], check=True)
        write(self.game / ".gitignore", "lib/\n*.a\nprebuilt\n")
        self.assertNotIn("git ignores", self.swap(*self.convert))
        write(self.game / ".gitignore", "*.h.stock\n")
        self.assertRegex(self.swap(), "git ignores .*\n    cocos/base/CCScheduler.h.stock\n$")


if __name__ == "__main__":
    unittest.main()
