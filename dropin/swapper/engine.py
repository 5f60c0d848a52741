"""Finds the engine in the folder that the user names."""

import os
import re

from swapper.files import Refusal, all_files, matching, read_text, walk

# What the names of the engine's own two files end in while they are swapped out.
BACKUP = ".stock"
# In a converted engine, the same for the drop-in's two files.
DROPIN = ".dropin"
SUFFIXES = (".h", ".cpp")


class Engine(object):
    """An engine's source tree."""

    def __init__(self, stem, game):
        # type: (str, str) -> None
        # The folder that the user named.
        self.game = game
        # The scheduler's folder, and the name of its files: CCScheduler or Scheduler.
        self.folder, self.name = os.path.split(stem)
        # The header and the source that a build compiles.
        self.files = [stem + suffix for suffix in SUFFIXES]
        # The folder that holds cocos, cocos2dx or core.
        self.root = os.path.dirname(self.folder)
        if os.path.basename(self.folder) in ("base", "2d"):
            self.root = os.path.dirname(self.root)
        # Not in external/, which the engine's download-deps.py empties.
        self.kit = os.path.join(self.root, "ccsched-dropin")
        self._game_paths = []  # type: list[str]
        self._paths = []  # type: list[str]

    def stock_files(self):
        # type: () -> list[str]
        """Returns the engine's own header and source, whether it is swapped or not."""
        return [path + BACKUP if os.path.isfile(path + BACKUP) else path for path in self.files]

    def find(self, pattern):
        # type: (str) -> list[str]
        """Returns the engine's files whose paths match."""
        self._paths = self._paths or all_files(self.root)
        return matching(self._paths, pattern)

    def find_in_game(self, pattern):
        # type: (str) -> list[str]
        """Returns the game's own files whose paths match: none, if the user named the engine."""
        inside = os.path.join(self.root, "")
        if not self._game_paths and self.game != self.root:
            is_in_engine = self.game.startswith(inside)
            paths = all_files(self.game)
            self._game_paths = [p for p in paths if is_in_engine or not p.startswith(inside)]
        return matching(self._game_paths, pattern)

    def builds(self, pattern):
        # type: (str) -> list[str]
        """Returns the build files whose paths match, and that list the scheduler's source."""
        # Other libraries have a Scheduler.cpp too.
        listed = r"\bCCScheduler\.(cpp|o)\b|\bbase[/\\]Scheduler\.cpp\b"
        return [path for path in self.find(pattern) if re.search(listed, read_text(path))]


def stems_in(folder):
    # type: (str) -> list[str]
    """Returns the path of the scheduler's files without their suffixes, if they are here."""
    # The name of axmol's files is common in games too, so there the folder's name counts as well.
    in_axmol = folder.endswith((os.path.join("core", "base"), os.path.join("axmol", "base")))
    stem = os.path.join(folder, "Scheduler" if in_axmol else "CCScheduler")
    found = all(os.path.isfile(stem + s) or os.path.isfile(stem + s + BACKUP) for s in SUFFIXES)
    return [stem] if found else []


def find_engine(top):
    # type: (str) -> Engine
    if not os.path.isdir(top):
        raise Refusal("%s is not a folder." % top)
    stems = [stem for folder, _ in walk(top) for stem in stems_in(folder)]
    if not stems and os.path.isdir(os.path.join(top, "Classes")):
        # A 2.x game lies inside its engine's folder, as projects/MyGame does.
        for depth in (1, 2, 3):
            engine = os.path.normpath(os.path.join(top, *[os.pardir] * depth))
            stems = stems or stems_in(os.path.join(engine, "cocos2dx"))
    if not stems and matching(all_files(top), r"/cocos2dx/include/CCScheduler\.h$"):
        raise Refusal(
            "This is cocos2d-x 1.x or older, which has no drop-in: its scheduler is a singleton, "
            "with other methods than those of 2.x."
        )
    if not stems:
        raise Refusal(
            "There is no scheduler's source in %s.\nIf the game uses a prebuilt engine, or one "
            "elsewhere such as $AX_ROOT, give the folder of that engine's source." % top
        )
    if len(stems) > 1:
        folders = "\n  ".join(os.path.dirname(stem) for stem in stems)
        raise Refusal("There are several schedulers. Give one of these folders:\n  " + folders)
    return Engine(stems[0], top)
