"""swap.py --actions, on made-up action files."""

from __future__ import annotations

import unittest

from fixture import SwapCase, write

MANAGER = """#include "base/CCScheduler.h"
void Manager::run(float dt) {
    for (Slot *slot : slots) {
        // slot->old->step(dt);
        slot->action->step(dt);
    }
}"""
INSTANT = """#include "2d/CCActionInstant.h"
void Call::run() {
    if (method) { // 调用
        (object->*method)(_node);
    } else {
        _functionN(_node);
    }
    if (_function)
        _function();
}
"""


class Actions(SwapCase):
    def add_files(self, manager: str = MANAGER, line_end: str = "\n") -> None:
        self.manager = self.engine / "cocos" / "2d" / "CCActionManager.cpp"
        self.instant = self.manager.with_name("CCActionInstant.cpp")
        write(self.manager, manager.replace("\n", line_end))
        write(self.instant, INSTANT.replace("\n", line_end))

    def code(self) -> str:
        lines = (self.manager.read_text("utf-8") + self.instant.read_text("utf-8")).splitlines()
        return " ".join(line.split("//")[0].strip() for line in lines)

    def test_a_timer_goes_before_each_call_and_undo_takes_it_back(self) -> None:
        for line_end in "\n", "\r\n":
            self.add_files(line_end=line_end)
            before = self.files()
            self.swap("--actions")
            for timed in (
                "(slot->action); #endif slot->action->step(dt);",
                "(object, method); #endif (object->*method)(_node);",
                "(_functionN); #endif _functionN(_node);",
            ):
                timer = "DIAGNOSES const SchedulerActionTimer ccschedTimer"
                self.assertIn(timer + timed, self.code())
            self.assertIn('Instant.h" #include "base/CCScheduler.h"', self.code())
            self.assertIn("if (_function) _function();", self.code())
            once = self.files()
            self.swap("--actions")
            self.swap()
            self.assertEqual(self.files(), once)
            self.swap("--undo")
            self.assertEqual(self.files(), before)

    def test_nothing_is_added_unasked(self) -> None:
        self.add_files()
        self.swap()
        self.assertNotIn("ccsched", self.code())

    def test_files_that_it_does_not_know_change_nothing(self) -> None:
        self.refused("not in their place", "--actions")
        self.add_files(MANAGER.replace("step", "advance"))
        self.refused("does not make its calls", "--actions")


if __name__ == "__main__":
    unittest.main()
