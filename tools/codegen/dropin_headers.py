"""Writes the headers of the drop-ins from 3.0 on, all from Scheduler.h.in.

In that template, @NAME@ stands for a word that differs between engines. The lines %if, %elif, %else
and %end choose text by a Python expression of `release` and `axmol`.

With --check it writes nothing, and fails if a header is out of date.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICE = """\
// Generated from tools/codegen/Scheduler.h.in. Do not edit it; run "make dropin-headers".
// clang-format off
"""

# Each folder, its first release as CCSCHED_DROPIN_RELEASE counts them, and the engines it serves.
DROPINS = [
    ("3.0-3.1.1", 300, "cocos2d-x 3.0 to 3.1.1"),
    ("3.2-3.7.1", 302, "cocos2d-x 3.2 to 3.7.1 and quick-cocos2d-x 3.x"),
    ("3.8-3.14.1", 308, "cocos2d-x 3.8 to 3.14.1"),
    ("3.15-3.15.1", 315, "cocos2d-x 3.15 and 3.15.1"),
    ("3.16-4.0", 316, "cocos2d-x 3.16 to 4.0"),
    ("axmol", 316, "axmol 2.2 and later"),
]

# Each word in cocos2d-x, and in axmol.
WORDS = {
    "FILE": ("CCScheduler", "Scheduler"),
    "GUARD": ("CCSCHEDULER", "SCHEDULER"),
    "BEGIN": ("NS_CC_BEGIN", "namespace ax {"),
    "END": ("NS_CC_END", "} // namespace ax"),
    "CC": ("CC", "AX"),
    "Ref": ("Ref", "Object"),
    "Key": ("const std::string &", "std::string_view "),
}


def choose_lines(template: str, facts: dict[str, object]) -> str:
    kept = []
    # For each open %if, whether each of its branches so far was taken.
    branches: list[list[bool]] = []
    for line in template.splitlines(keepends=True):
        word, _, condition = line.strip().partition(" ")
        if word == "%if":
            branches.append([])
        if word in ("%if", "%elif", "%else"):
            branches[-1].append(not any(branches[-1]) and eval(condition or "True", facts))
        elif word == "%end":
            branches.pop()
        elif all(taken[-1] for taken in branches):
            kept.append(line)
    return "".join(kept)


def header(folder: str, release: int, engines: str) -> tuple[Path, str]:
    axmol = folder == "axmol"
    words = {name: choices[axmol] for name, choices in WORDS.items()}
    words.update(ENGINES=engines, DT="float dt" if release >= 308 else "")
    template = Path(__file__).with_name("Scheduler.h.in").read_text()
    text = choose_lines(template, {"release": release, "axmol": axmol})
    path = ROOT / "dropin" / folder / (words["FILE"] + ".h")
    return path, NOTICE + re.sub(r"@(\w+)@", lambda found: words[found[1]], text)


if __name__ == "__main__":
    for path, text in (header(*dropin) for dropin in DROPINS):
        if path.exists() and path.read_text() == text:
            continue
        if "--check" in sys.argv:
            sys.exit(f'{path} is out of date. Edit Scheduler.h.in, and run "make dropin-headers".')
        path.write_bytes(text.encode())
