"""Learns how a game is compiled and linked, from the commands that its build tool would run."""

import os
import re
import shlex
import subprocess

from swapper.engine import Engine  # noqa: F401
from swapper.files import Refusal, glob_under

# Options that name a file of the build's own, which no command of ours may write.
OUTPUTS = ("-o", "-MF", "-MT", "-MQ")
OUTPUT_FLAGS = r"-c$|-MM?D$|-MP$|-Wl,(--dependency-file|-Map|--out-implib)"
PRECOMPILED_HEADER = r"(-Xclang )?-include(-pch)? (-Xclang )?\S*cmake_pch\S*"


class Command(object):
    """A command of the build, and the folder that it runs in."""

    def __init__(self, folder, words):
        # type: (str, list[str]) -> None
        self.folder = folder
        self.words = words

    def has(self, pattern):
        # type: (str) -> bool
        return any(re.search(pattern, word) for word in self.words)

    def instead(self, old_inputs, inputs, output):
        # type: (str, list[str], str) -> Command
        """Returns this command with other inputs in the place of the first of its own."""
        words = []  # type: list[str]
        for before, word in zip([""] + self.words, self.words):
            if before in OUTPUTS or word in OUTPUTS or re.match(OUTPUT_FLAGS, word):
                continue
            if re.search(old_inputs, word) and not word.startswith("-"):
                words, inputs = words + inputs, []
            else:
                words.append(word)
        return Command(self.folder, words + ["-o", output])

    def run(self):
        # type: () -> tuple[int, str]
        """Returns the exit status, and all that was printed."""
        # The player must not take its cures, or a wish to record, from the user's shell.
        variables = {k: v for k, v in os.environ.items() if not k.startswith("CCSCHED_")}
        process = subprocess.Popen(
            self.words,
            cwd=self.folder,
            env=dict(variables, LC_ALL="C", MAKEFLAGS="", CCSCHED_RECORD="off"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            universal_newlines=True,
        )
        output = process.communicate()[0]
        return process.returncode, output


def find_build(engine):
    # type: (Engine) -> str
    """Returns the game's build folder that was configured last."""
    for pattern in "CMakeCache.txt", "*/CMakeCache.txt", "*/*/CMakeCache.txt", "proj.*/Makefile":
        found = glob_under(engine.game, pattern)
        if found:
            return os.path.dirname(max(found, key=os.path.getmtime))
    raise Refusal("No build was found in %s. Build the game, or add --build FOLDER." % engine.game)


def dry_run(build):
    # type: (str) -> str
    if os.path.isfile(os.path.join(build, "build.ninja")):
        words = ["ninja", "-t", "commands"]
    elif os.path.isfile(os.path.join(build, "Makefile")):
        words = ["make", "--dry-run", "--always-make", "--keep-going", "--print-directory"]
    else:
        raise Refusal(
            "%s has neither a build.ninja nor a Makefile. For other builds, docs/recording.md "
            "says how to add the player to the game." % build
        )
    return Command(build, words).run()[1]


def parse(text, top):
    # type: (str, str) -> list[Command]
    commands = []  # type: list[Command]
    folders = [top]
    for line in text.replace("\\\n", " ").splitlines():
        moved = re.match(r"\S*make\S*: (Entering|Leaving) directory .(.*).$", line)
        if moved:
            folders = folders + [moved.group(2)] if moved.group(1) == "Entering" else folders[:-1]
        folder = folders[-1]
        for part in re.split(r"&&|; ", re.sub(PRECOMPILED_HEADER, "", line)):
            if not re.search(r"^\s*cd | -o |cmake_link_script", part):
                continue
            try:
                words = shlex.split(part)
            except ValueError:
                continue  # It is a message, or a piece of a script.
            if words[0] == "cd":
                folder = os.path.join(folder, words[-1])
            elif "cmake_link_script" in words:
                script = os.path.join(folder, words[words.index("cmake_link_script") + 1])
                with open(script) as lines:
                    commands += parse(lines.read(), folder)
            else:
                commands.append(Command(folder, words))
    return commands


def read_build(engine, build):
    # type: (Engine, str) -> tuple[Command, Command]
    """Returns a command that compiles with the engine's settings, and one that links with it."""
    text = dry_run(build)
    commands = parse(text, build)
    compiles = [c for c in commands if "-c" in c.words and c.has(r"\.cpp$")]
    # The makefile of a 2.x game does not compile the engine, but has the engine's settings.
    compiles = [c for c in compiles if c.has(r"(^|/)%s\.cpp$" % engine.name)] or compiles
    links = [
        c
        for c in commands
        if c.has(r"(^-l|lib)(cocos2d|axmol)[^/]*$") and not c.has("^-(c|shared|dynamiclib)$")
    ]
    if not compiles or not links:
        raise Refusal(
            "%s\nThe build in %s does not link a program with the engine by GCC or Clang. Give "
            "the folder of a desktop build with --build." % (text[-300:].rstrip(), build)
        )
    return compiles[0], links[0]
