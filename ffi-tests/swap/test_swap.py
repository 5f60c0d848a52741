"""Runs dropin/swap.py as a user would, on made-up engines with made-up releases."""

from __future__ import annotations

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
SOURCE = '#define SAY \\\n log("a // b")\nvoid Scheduler::update(float dt) { SAY; time += dt; }\n'


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


class Swap(unittest.TestCase):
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
        write(self.dropins / "shipped.txt", "")
        # The fingerprints are written out, because a change to them would outdate releases.txt.
        write(
            self.dropins / "releases.txt",
            "# A comment.\nb8ea55805ea928e3 e802d86eaea35872 2.0 engine 2.0\n",
        )
        self.game = self.top / "my gäme"
        self.header, self.source = self.add_engine(self.game / "cocos2d" / "cocos" / "base")

    def add_engine(self, folder: Path, name: str = "CCScheduler") -> tuple[Path, Path]:
        write(folder / f"{name}.h", HEADER)
        write(folder / f"{name}.cpp", SOURCE)
        return folder / f"{name}.h", folder / f"{name}.cpp"

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.top.rglob("*") if path.is_file()}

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

    def test_it_swaps_twice_and_undoes_to_the_byte(self) -> None:
        self.assertIn("stock scheduler of engine 2.0", self.swap_and_undo())
        self.assertIn("nothing to undo", self.swap("--undo"))

    def test_restored_files_keep_their_mode_and_look_new_to_a_build(self) -> None:
        self.header.chmod(0o444)
        os.utime(self.header, (1000, 1000))
        self.swap_and_undo()
        self.assertEqual(self.header.stat().st_mode & 0o777, 0o444)
        self.assertGreater(self.header.stat().st_mtime, 1000)

    def test_the_way_that_a_file_was_saved_does_not_matter(self) -> None:
        commented = '/* 注释 " */\n' + SOURCE.replace("{ ", "{ // it's 注释\n\t").replace(
            "+=", " += "
        )
        for text, encoding in (
            (SOURCE.replace("\n", "\r\n"), "utf-8-sig"),
            (SOURCE.replace("\n", "\r\r\n"), "utf-8"),
            (commented.replace("\n", "\r").strip(), "utf-8"),
            (commented, "gbk"),
            (commented, "utf-16"),
        ):
            with self.subTest(text=text, encoding=encoding):
                self.source.write_bytes(text.encode(encoding))
                self.swap_and_undo()

    def test_a_modified_scheduler_needs_a_named_dropin(self) -> None:
        for text in SOURCE.replace("+=", "-="), SOURCE.replace("// b", "// c"), "":
            write(self.source, text)
            self.refused("has been modified")
        self.refused("one of: 1.0, 2.0.", "--use", "fork")
        self.swap_and_undo("--use", "1.0", folder="1.0")

    def test_a_modified_header_is_named(self) -> None:
        write(self.header, HEADER + "int extra;")
        self.assertRegex(self.swap(status=1), r"\.h .* matches no release.\n.*\.cpp .* is a stock")

    def test_a_release_without_a_dropin_is_named(self) -> None:
        releases = self.dropins / "releases.txt"
        write(releases, releases.read_text().replace("2.0 engine 2.0", "- engine 0.9"))
        self.refused("engine 0.9, which has no drop-in")

    def test_changing_the_dropin_keeps_the_first_backup(self) -> None:
        before = self.files()
        self.swap()
        self.swap("--use", "1.0")
        self.assert_holds("1.0")
        self.swap("--undo")
        self.assertEqual(self.files(), before)

    def test_edits_to_a_dropin_are_never_lost(self) -> None:
        self.swap()
        for number, options in ("", ()), ("2", ("--undo",)):
            write(self.source, f"CCSCHED_DROPIN edit{number}")
            self.assertIn("is kept as", self.swap(*options))
            kept = Path(f"{self.source}.old{number}")
            self.assertEqual(kept.read_text(), f"CCSCHED_DROPIN edit{number}")
        self.assertEqual(self.source.read_text(), SOURCE)

    def test_an_engine_upgraded_after_the_swap_is_left_alone(self) -> None:
        self.swap()
        write(self.source, SOURCE + "int newer;")
        for options in (), ("--use", "1.0"), ("--undo",):
            self.refused("differs from the backup", *options)

    def test_an_interrupted_or_reverted_swap_is_finished(self) -> None:
        before = self.files()
        self.swap()
        write(self.header, HEADER)
        self.source.unlink()
        self.swap()
        self.assert_holds("2.0")
        self.swap("--undo")
        self.assertEqual(self.files(), before)

    def test_a_dropin_copied_by_hand_is_not_taken_for_stock(self) -> None:
        write(self.source, "CCSCHED_DROPIN of last year")
        self.refused("no backup")
        self.refused("no backup", "--undo")

    def test_a_failure_half_way_changes_nothing(self) -> None:
        (self.dropins / "2.0" / "CCScheduler.cpp").unlink()
        self.refused("Nothing was changed")

    def test_it_wants_exactly_one_scheduler(self) -> None:
        self.add_engine(self.game / "Classes", "Scheduler")
        shutil.copytree(self.top / "ccsched", self.game / "external" / "ccsched")
        self.swap_and_undo()
        self.add_engine(self.game / "other")
        self.refused("several schedulers")
        self.game = self.game / "Classes"
        self.refused("no scheduler's source")
        self.game = self.game / "Scheduler.h"
        self.refused("not a folder")

    def test_it_finds_the_engine_around_a_game_or_behind_a_link(self) -> None:
        self.header, self.source = self.add_engine(self.top / "engine" / "cocos2dx")
        self.game = self.top / "engine" / "projects" / "Game"
        (self.game / "Classes").mkdir(parents=True)
        self.swap_and_undo()
        (self.game / "engine").symlink_to(self.top / "engine")
        self.swap_and_undo()

    def test_it_knows_the_file_names_of_axmol(self) -> None:
        self.game = self.top / "fork"
        self.header, self.source = self.add_engine(self.game / "core" / "base", "Scheduler")
        self.swap_and_undo("--use", "fork", folder="fork")

    def test_it_prints_lines_for_the_builds_that_compile_the_scheduler(self) -> None:
        self.assertIn("Compile CCScheduler.cpp with", self.swap())
        engine = self.game / "cocos2d"
        write(engine / "cocos" / "CMakeLists.txt", "# add_library(no)\nadd_library(inner ${ALL})")
        write(engine / "external" / "Android.mk", "TaskScheduler.cpp")
        for name in "cocos/base/CMakeLists.txt", "a.xcodeproj/project.pbxproj", "a.vcxproj":
            write(engine / name, "base/CCScheduler.cpp in Sources")
        output = self.swap()
        for line in "target_link_libraries(inner ccsched::ccsched)", "Xcode:", "Visual Studio:":
            self.assertIn(line, output)
        self.assertIn(f'add_subdirectory("{self.top}/ccsched" ccsched)', output)
        self.assertNotIn("Android.mk:", output)

    def test_an_installed_copy_points_at_its_own_prefix(self) -> None:
        prefix = self.top / "it's $mine"
        self.dropins = shutil.copytree(self.dropins, prefix / "share" / "ccsched" / "dropin")
        for name in "proj.linux/Makefile", "Android.mk":
            write(self.game / "cocos2d" / name, "CCScheduler.o")
        write(self.game / "cocos2d" / "CMakeLists.txt", "add_library(a CCScheduler.cpp)")
        output = self.swap()
        self.assertIn(f'find_package(ccsched REQUIRED PATHS "{self.top}/it\'s \\$mine")', output)
        self.assertIn(f"INCLUDES += -I'{self.top}/it'\\''s $$mine/include'", output)
        self.assertIn("LOCAL_STATIC_LIBRARIES += ccsched_static", output)


if __name__ == "__main__":
    unittest.main()
