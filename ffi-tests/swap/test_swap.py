"""Swapping the two files and back, as a user would."""

from __future__ import annotations

import hashlib
import os
import shutil
import unittest
from pathlib import Path

from fixture import HEADER, SOURCE, SwapCase, write


class Swap(SwapCase):
    def test_it_swaps_twice_and_undoes_to_the_byte(self) -> None:
        self.assertIn("stock scheduler of engine 2.0", self.swap_and_undo())
        self.assertIn("nothing to undo", self.swap("--undo"))

    def test_restored_files_keep_their_mode_and_look_new_to_a_build(self) -> None:
        self.header.chmod(0o444)
        os.utime(self.header, (1000, 1000))
        self.swap_and_undo()
        self.assertEqual(self.header.stat().st_mode & 0o777, 0o444)
        self.assertGreater(self.header.stat().st_mtime, 1000)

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

    def test_a_file_that_differs_only_in_gbk_text_is_not_taken_for_its_backup(self) -> None:
        self.source.write_bytes('auto state = "开启";'.encode("gbk"))
        self.swap("--use", "2.0")
        self.source.write_bytes('auto state = "关闭";'.encode("gbk"))
        for options in ("--use", "2.0"), ("--undo",):
            self.refused("differs from the backup", *options)

    def test_the_dropin_of_an_earlier_release_is_replaced_without_a_copy(self) -> None:
        before = self.files()
        rows = ""
        for path in self.header, self.source:
            old = f"CCSCHED_DROPIN of last year, {path.name}\n"
            path.rename(f"{path}.stock")
            write(path, old.replace("\n", "\r\n"))
            rows += f"{hashlib.sha256(old.encode()).hexdigest()[:16]} 1.0 {path.name}\n"
        write(self.dropins / "shipped.txt", rows)
        self.swap()
        self.assert_holds("1.0")
        self.swap("--undo")
        write(self.dropins / "shipped.txt", "")
        self.assertEqual(self.files(), before)


if __name__ == "__main__":
    unittest.main()
