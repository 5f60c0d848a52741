"""Plays recordings on the stock scheduler and on the drop-in, without rebuilding the engine.

Each player is a program of its own in a temporary folder. It has a scheduler compiled for it, and
takes everything else from the engine's library as the game's build has left it.
"""

from __future__ import print_function

import os
import re
import shutil
import sys
import tempfile

from swapper.engine import Engine  # noqa: F401
from swapper.files import DROPINS, Refusal, read_text, walk
from swapper.toolchain import Command, find_build, read_build

# The player's exit statuses, from the best to the worst.
SAME, DIFFERS, CANNOT_PLAY, ON_PURPOSE = 0, 1, 2, 3
VERDICTS = (
    (SAME, "Your stock scheduler and the drop-in make the same calls."),
    (ON_PURPOSE, "Your stock scheduler differs only where ccsched differs on purpose."),
    (DIFFERS, "The two schedulers do NOT both make the calls that were recorded."),
    (CANNOT_PLAY, "Nothing could be compared."),
)
# The engine's library holds the drop-in's classes, so the stock ones get other names.
CLASSES = (
    "CCScheduler CCTimer Scheduler Timer TimerTargetSelector TimerTargetCallback TimerScriptHandler"
)


def player_source():
    # type: () -> str
    top = os.path.dirname(DROPINS)
    installed = os.path.join(top, "player")
    folder = installed if os.path.isdir(installed) else os.path.join(top, "tools", "player")
    return os.path.join(folder, "SchedulerPlayer.cpp")


def stock_side(engine, scratch):
    # type: (Engine, str) -> tuple[list[str], list[str]]
    """Returns the sources and the flags that put the stock scheduler into a program."""
    header, source = engine.stock_files()
    # Each source starts with the stock header, and then skips the one that has its name now.
    lines = ["#define %s Stock%s" % (name, name) for name in CLASSES.split()]
    lines.append('#include "%s"' % header)
    for guard in re.findall(r"(?m)^#ifndef (\w+)\n#define \1$", read_text(engine.files[0]))[:1]:
        lines += ["#undef " + guard, "#define " + guard]
    prelude = os.path.join(scratch, "stock.h")
    with open(prelude, "w") as out:
        out.write("\n".join(lines) + "\n")
    # The script entries each hold one of the scheduler's timers.
    support = engine.name.replace("Scheduler", "ScriptSupport.cpp")
    others = [
        os.path.join(folder, support) for folder, names in walk(engine.root) if support in names
    ]
    return [source] + others[:1], ["-include", prelude]


def dropin_side(engine):
    # type: (Engine) -> tuple[list[str], list[str]]
    """The same for the drop-in as it ships, so that the recorder does not count in its time."""
    switches = "CCSCHED_SWAP_SWITCH", "CCSCHED_DROPIN_EXPERIMENTS", "CCSCHED_DROPIN_RECORD"
    return [engine.files[1]], ["-U" + name for name in switches] + ["-DSCHEDULER_PLAYER_CURES"]


def build_player(program, side, compiler, linker):
    # type: (str, tuple[list[str], list[str]], Command, Command) -> None
    sources, flags = side
    objects = []  # type: list[str]
    steps = []
    for source in sources + [player_source()]:
        objects.append("%s-%d.o" % (program, len(objects)))
        step = compiler.instead(r"\.cpp$", ["-x", "c++", "-c", source], objects[-1])
        step.words += flags + ["-w", "-DSCHEDULER_PLAYER_MAIN"]
        steps.append(step)
    for step in steps + [linker.instead(r"\.(o|obj)$", objects, program)]:
        status, output = step.run()
        if status != 0:
            raise Refusal(
                "%s\n%s\nThe player could not be built. Has the game been built there, with the "
                "drop-in?" % (" ".join(step.words), "\n".join(output.splitlines()[:30]))
            )


def play(recording, players, folder):
    # type: (str, list[tuple[str, str]], str) -> int
    statuses, times = [], []
    for name, program in players:
        status, output = Command(folder, [program, os.path.abspath(recording)]).run()
        print("\n%s on %s:" % (recording, name))
        # What the engine has logged comes first, and matters only after a crash.
        report = re.search(r"(?ms)^(frame \d|line \d|[\d,]+ calls? in ).*", output)
        for line in report.group().splitlines() if report else output.splitlines()[-3:]:
            print("  " + line)
        # Any other status means that the scheduler crashed.
        statuses.append(status if status in dict(VERDICTS) else DIFFERS)
        medians = re.findall(r"(?m)^microseconds for each frame.*: median ([\d.]+)", output)
        if medians and status >= 0 and "the same before that" not in output:
            times.append("%.1f on %s" % (sum(map(float, medians)), name))
    status, verdict = [pair for pair in VERDICTS if pair[0] in statuses][-1]
    print("\n" + verdict)
    if statuses[-1] == DIFFERS:
        print("The drop-in itself differs. Was the recording made with another engine's version?")
    if len(times) == len(players):
        print("Microseconds for the median frame: %s." % ", and ".join(times))
    return status


def compare(engine, recordings, build):
    # type: (Engine, list[str], str | None) -> int
    """Returns the worst exit status of any player."""
    for recording in recordings:
        if not os.path.isfile(recording):
            raise Refusal("There is no recording at %s." % recording)
    if engine.stock_files() == engine.files:
        raise Refusal("This engine is not swapped, or its stock files are gone.")
    build = os.path.abspath(build) if build else find_build(engine)
    compiler, linker = read_build(engine, build)
    print("Building the player twice, with the settings of %s." % build)
    if not compiler.has("^-O([1-3sz]|fast)?$"):
        print("That build is not optimised. For times that mean something, give a release build.")
    sys.stdout.flush()

    scratch = tempfile.mkdtemp()
    try:
        stock, dropin = os.path.join(scratch, "stock"), os.path.join(scratch, "dropin")
        build_player(stock, stock_side(engine, scratch), compiler, linker)
        build_player(dropin, dropin_side(engine), compiler, linker)
        players = [("the stock scheduler", stock), ("the drop-in", dropin)]
        statuses = [play(recording, players, linker.folder) for recording in recordings]
    finally:
        shutil.rmtree(scratch)
    return [status for status, _ in VERDICTS if status in statuses][-1]
