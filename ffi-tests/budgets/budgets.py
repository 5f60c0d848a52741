"""Holds each case of the game benchmark to a budget of instructions, as counted by callgrind.

usage: budgets.py check|write PROFILE=PROGRAM...
"""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BUDGETS = Path(__file__).with_name("budgets.txt")
NODES = 100
# Compilers and C libraries differ by a few percent, so a count may pass its budget by this much.
TOLERANCE = 1.08
HEADING = f"""\
# Instructions for one round of each case of benches/game at {NODES} nodes, callbacks included,
# through the drop-ins on x86-64. `make check-budgets` allows {TOLERANCE - 1:.0%} more than these,
# and `make budgets` rewrites them.
"""


def count(program: str) -> dict[str, int]:
    """The instructions in one round of each case, as the least of three runs.

    Which targets collide in a hash table depends on their addresses, and some lie on the stack.
    """
    runs = [count_once(program, stack_shift) for stack_shift in (0, 1000, 2000)]
    return {case: min(run[case] for run in runs) for case in runs[0]}


def count_once(program: str, stack_shift: int) -> dict[str, int]:
    symbols = subprocess.check_output(["nm", "--demangle", program], text=True)
    (function,) = re.findall(r"(?m) t (.*run_counted_rounds.*\))$", symbols)
    with tempfile.TemporaryDirectory() as folder:
        callgrind = [
            "valgrind",
            "--quiet",
            "--tool=callgrind",
            f"--callgrind-out-file={folder}/out",
        ]
        callgrind += [f"--zero-before={function}", f"--dump-after={function}"]
        command = [*callgrind, program, "--count", str(NODES)]
        padded = {**os.environ, "STACK_SHIFT": "x" * stack_shift}
        rows = subprocess.check_output(command, env=padded, text=True)
        counts = {}
        for number, row in enumerate(rows.splitlines(), 1):
            case, rounds, _ = row.split()
            (total,) = re.findall(r"(?m)^totals: (\d+)", Path(folder, f"out.{number}").read_text())
            counts[case] = round(int(total) / int(rounds))
    return counts


def write(counts: dict[str, dict[str, int]]) -> None:
    cases = dict.fromkeys(case for column in counts.values() for case in column)
    rows = [["case", *counts]]
    rows += [[case, *(str(column.get(case, "-")) for column in counts.values())] for case in cases]
    lines = (f"{row[0]:21}" + "".join(f" {cell:>9}" for cell in row[1:]) for row in rows)
    BUDGETS.write_text(HEADING + "\n".join(lines) + "\n")


def faults(counts: dict[str, dict[str, int]]) -> list[str]:
    lines = BUDGETS.read_text().splitlines()
    (_, *profiles), *rows = (line.split() for line in lines if line and not line.startswith("#"))
    budgets = {
        (profile, case): int(cell)
        for case, *cells in rows
        for profile, cell in zip(profiles, cells)
        if cell != "-"
    }
    found = []
    for profile, column in counts.items():
        for case, instructions in column.items():
            budget = budgets.pop((profile, case), None)
            if budget is None:
                found.append(f"{profile} {case} has no budget")
            elif instructions > budget * TOLERANCE:
                found.append(f"{profile} {case} takes {instructions}, and its budget is {budget}")
    return found + [f"{profile} {case} has a budget, but did not run" for profile, case in budgets]


def main(action: str, *programs: str) -> None:
    if platform.machine() != "x86_64":
        sys.exit("The budgets count x86-64 instructions, so they need such a machine.")
    counts = {profile: count(path) for profile, _, path in (p.partition("=") for p in programs)}
    if action == "write":
        write(counts)
        return
    found = faults(counts)
    if found:
        sys.exit("\n".join([*found, "If that is intended, run `make budgets` and say why."]))
    print(f"{sum(map(len, counts.values()))} cases are within their budgets")


if __name__ == "__main__":
    main(*sys.argv[1:])
