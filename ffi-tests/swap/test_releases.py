"""Recognising a release, and saying how a scheduler differs from it."""

import shutil
import subprocess
import sys
import unittest

from fixture import DROPINS, HEADER, SOURCE, SwapCase, write

LOG = 'if (paused) CCLOG("paused");'


class Releases(SwapCase):
    def test_the_way_that_a_file_was_saved_does_not_matter(self) -> None:
        commented = '/* 注释 " */\n' + SOURCE.replace("{\n", "{ // it's 注释\n\t")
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

    def test_logging_and_assertions_do_not_matter(self) -> None:
        for other in (
            "// " + LOG,
            'if (paused) { /* CCLOG("paused"); */ }',
            'if (a > 1) { cocos2d::log("%s;", f(b)); } else CCLOGWARN("c");',
            '\n#if DEBUG\n#include "more.h"\nCCAssert(a == b, "");\n#endif\n',
        ):
            with self.subTest(other):
                write(self.source, SOURCE.replace(LOG, other))
                self.swap_and_undo()

    def test_an_edit_that_only_looks_like_logging_matters(self) -> None:
        for other in (
            'if (paused) // CCLOG("paused");',
            'if (pause()) CCLOG("paused");',
            'CCLOG("%d", ++time);',
            'CCASSERT(paused = true, "");',
            'if (paused) { CCLOG("paused"); return; }',
            "time = log(dt);",
        ):
            with self.subTest(other):
                write(self.source, SOURCE.replace(LOG, other))
                self.refused("has been modified")

    def test_a_modified_scheduler_is_shown_beside_the_nearest_release(self) -> None:
        other = self.add_engine(self.top / "other")
        write(other[1], SOURCE.replace("SAY;", "wait();").replace("+=", "*="))
        add_release = DROPINS.parent / "tools" / "codegen" / "add_release.py"
        subprocess.run(
            [sys.executable, add_release, self.dropins, *other, "1.0", "old"], check=True
        )
        write(self.header, HEADER + "int extra;")
        write(self.source, SOURCE.replace("+=", "-="))
        self.refused(
            "The nearest is that of engine 2.0.\n"
            "  CCScheduler.h differs:\n    line 5, added: int extra;\n"
            "  CCScheduler.cpp differs:\n    line 7, changed: time -= dt;\n"
            "These changes would not carry over. To swap anyway, add --use 2.0."
        )
        write(self.source, other[1].read_text().replace("wait();", ""))
        self.assertRegex(self.swap(status=1), "before line 7, statements removed: 1\n.*--use 1.0")
        self.refused("one of: 1.0, 2.0.", "--use", "fork")
        self.swap_and_undo("--use", "1.0", folder="1.0")

    def test_a_scheduler_like_no_other_gets_no_guess(self) -> None:
        write(self.source, "")
        self.refused("no release is near it")

    def test_an_engine_without_a_dropin_is_named_with_the_reason(self) -> None:
        releases = self.dropins / "releases.txt"
        write(releases, releases.read_text().replace("2.0 engine 2.0", "- 0.9, which is too old"))
        self.refused("the scheduler of 0.9, which is too old.")
        for mark, reason in (
            ("CCSchedulerScriptHandle *entry;", "quick-cocos2d-x 2.2, which has no drop-in: from"),
            ("NS_AX_BEGIN", "axmol before 2.2, which has no drop-in: it has"),
            ("NS_CC_BEGIN std::string_view key;", "adxe"),
        ):
            write(self.source, SOURCE + mark)
            self.refused(reason)
        shutil.rmtree(self.engine)
        write(self.game / "cocos2dx" / "CCScheduler.cpp", SOURCE)
        write(self.game / "cocos2dx" / "include" / "CCScheduler.h", HEADER)
        self.refused("cocos2d-x 1.x or older, which has no drop-in: its scheduler is a singleton")

    def test_each_real_release_has_its_outlines_and_its_dropin(self) -> None:
        outlines = (DROPINS / "outlines.txt").read_text()
        for line in (DROPINS / "releases.txt").read_text().splitlines():
            header, source, folder = line.split()[:3]
            if header != "#":
                self.assertRegex(outlines, f"\n{header} .")
                self.assertRegex(outlines, f"\n{source} .")
                self.assertTrue(folder == "-" or (DROPINS / folder).is_dir(), line)


if __name__ == "__main__":
    unittest.main()
