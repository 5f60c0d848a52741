#!/usr/bin/env python3
"""Swaps the scheduler of a cocos2d-x or axmol engine for ccsched's drop-in, or swaps it back.

The engine's two files are kept beside the new ones, with .stock added to their names.
It runs on Python 2.7 and 3.
"""

# The newer forms that these rules of the linter ask for would not run on Python 2.7.
# ruff: noqa: UP004, UP010, UP024, UP031

from __future__ import print_function

import argparse
import codecs
import hashlib
import os
import re
import shutil
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterator  # noqa: F401

DROPINS = os.path.dirname(os.path.realpath(__file__))
BACKUP = ".stock"
SUFFIXES = (".h", ".cpp")


class Refusal(Exception):
    """The reason why nothing was changed."""


# Recognising a release.

# A comment matches outside the group. Anything else but white space is a token.
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | ( "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \w+ | \S )""",
    re.VERBOSE | re.DOTALL,
)


def read_text(path):
    # type: (str) -> str
    """Returns a file's text with plain line ends, and with escapes for all that is not ASCII."""
    with open(path, "rb") as source:
        data = source.read()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", "replace")
    return re.sub(r"\r*\n|\r", "\n", str(text.encode("ascii", "xmlcharrefreplace").decode("ascii")))


def fingerprint(path):
    # type: (str) -> str
    """Returns a hash of C++ source that ignores comments and white space."""
    tokens = TOKEN.findall(read_text(path).replace("\\\n", ""))
    return hashlib.sha256(" ".join(filter(None, tokens)).encode("ascii")).hexdigest()[:16]


def recognise(header, source):
    # type: (str, str) -> str
    """Names the release that two stock files come from, and returns the folder of its drop-in."""
    lines = read_text(os.path.join(DROPINS, "releases.txt")).splitlines()
    known = [line.split(None, 3) for line in lines if line and not line.startswith("#")]
    prints = [fingerprint(header), fingerprint(source)]
    for release in known:
        if release[:2] != prints:
            continue
        if release[2] == "-":
            raise Refusal("This is the scheduler of %s, which has no drop-in." % release[3])
        print("This is the stock scheduler of %s." % release[3])
        return release[2]

    findings = [
        "%s (fingerprint %s) %s."
        % (
            os.path.basename(path),
            prints[i],
            "is a stock file" if any(r[i] == prints[i] for r in known) else "matches no release",
        )
        for i, path in enumerate((header, source))
    ]
    raise Refusal(
        "This scheduler has been modified, or is from a release that I do not know.\n  %s\n"
        "Changes to it would not carry over to a drop-in. To swap anyway, add --use and one of: %s."
        % ("\n  ".join(findings), ", ".join(dropins_for(os.path.basename(header).split(".")[0])))
    )


def dropins_for(name):
    # type: (str) -> list[str]
    """Returns the folders of the drop-ins whose files have this name."""
    folders = [f for f in os.listdir(DROPINS) if os.path.isfile(dropin_file(f, name + ".h"))]
    return sorted(folders, key=lambda folder: [int(n) for n in re.findall(r"\d+", folder)])


def dropin_file(folder, path):
    # type: (str, str) -> str
    return os.path.join(DROPINS, folder, os.path.basename(path))


def is_dropin(path):
    # type: (str) -> bool
    """Tells whether a file is a drop-in of any version, even one that has been edited."""
    return os.path.isfile(path) and bool(
        re.search("CCSCHED_DROPIN|ccsched/dropin", read_text(path))
    )


def same_text(path, other):
    # type: (str, str) -> bool
    return os.path.isfile(path) and read_text(path) == read_text(other)


# Finding the scheduler. A `stem` is the path of its two files without their suffixes.


def walk(top):
    # type: (str) -> Iterator[tuple[str, list[str]]]
    """Yields each folder and its files once. It follows links, since an engine is often one."""
    seen = set()
    for folder, folders, files in os.walk(top, followlinks=True):
        is_ccsched = "swap.py" in files and "releases.txt" in files
        if is_ccsched or os.path.realpath(folder) in seen:
            del folders[:]
            continue
        seen.add(os.path.realpath(folder))
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield folder, sorted(files)


def stems_in(folder):
    # type: (str) -> list[str]
    # The name of axmol's files is common in games too, so there the folder's name counts as well.
    in_axmol = folder.endswith((os.path.join("core", "base"), os.path.join("axmol", "base")))
    stem = os.path.join(folder, "Scheduler" if in_axmol else "CCScheduler")
    found = all(os.path.isfile(stem + s) or os.path.isfile(stem + s + BACKUP) for s in SUFFIXES)
    return [stem] if found else []


def find_scheduler(top):
    # type: (str) -> str
    if not os.path.isdir(top):
        raise Refusal("%s is not a folder." % top)
    stems = [stem for folder, _ in walk(top) for stem in stems_in(folder)]
    if not stems and os.path.isdir(os.path.join(top, "Classes")):
        # A 2.x game lies inside its engine's folder, as projects/MyGame does.
        for depth in (1, 2, 3):
            engine = os.path.normpath(os.path.join(top, *[os.pardir] * depth))
            stems = stems or stems_in(os.path.join(engine, "cocos2dx"))
    if not stems:
        raise Refusal(
            "There is no scheduler's source in %s.\nIf the game uses a prebuilt engine, or one "
            "elsewhere such as $AX_ROOT, give the folder of that engine's source." % top
        )
    if len(stems) > 1:
        folders = "\n  ".join(os.path.dirname(stem) for stem in stems)
        raise Refusal("There are several schedulers. Give one of these folders:\n  " + folders)
    return stems[0]


# Changing the files. Nothing is ever written over: files are only made, renamed and removed.


class Changes(object):
    """Changes to files, which are all taken back if one of them fails."""

    def __init__(self):
        # type: () -> None
        self.undo = []  # type: list[Callable[[], None]]
        self.spare = []  # type: list[str]
        self.notes = []  # type: list[str]

    def __enter__(self):
        # type: () -> Changes
        return self

    def __exit__(self, error, *_):
        # type: (object, *object) -> None
        if error:
            for step in reversed(self.undo):
                step()
            return
        for path in self.spare:
            os.remove(path)
        for note in self.notes:
            print(note)

    def rename(self, old, new):
        # type: (str, str) -> None
        os.rename(old, new)
        self.undo.append(lambda: os.rename(new, old))

    def copy(self, source, path):
        # type: (str, str) -> None
        temporary = unused_name(path + ".new")
        self.undo.append(lambda: os.remove(temporary) if os.path.exists(temporary) else None)
        shutil.copyfile(source, temporary)
        self.rename(temporary, path)

    def clear(self, path, copies):
        # type: (str, list[str]) -> None
        """Frees a name. Its file is kept under another name unless one of `copies` is the same."""
        if not os.path.lexists(path):
            return
        aside = unused_name(path + ".old")
        if any(same_text(copy, path) for copy in copies):
            self.spare.append(aside)
        else:
            self.notes.append("An older or edited drop-in is kept as %s." % aside)
        self.rename(path, aside)


def unused_name(name):
    # type: (str) -> str
    path, number = name, 1
    while os.path.lexists(path):
        number += 1
        path = "%s%d" % (name, number)
    return path


def check_backups(paths):
    # type: (list[str]) -> None
    """Refuses if the engine's files have been replaced since the backup, as by an upgrade."""
    for path in paths:
        both = os.path.isfile(path) and os.path.lexists(path + BACKUP)
        if both and not is_dropin(path) and not same_text(path + BACKUP, path):
            raise Refusal(
                "%s is not a drop-in, and differs from the backup of an earlier swap, %s.\n"
                "Move away the one that you no longer want." % (path, path + BACKUP)
            )


def known_copies(path):
    # type: (str) -> list[str]
    name = os.path.basename(path).split(".")[0]
    return [path + BACKUP] + [dropin_file(folder, path) for folder in dropins_for(name)]


def choose_dropin(stem, wanted):
    # type: (str, str | None) -> str
    paths = [stem + suffix for suffix in SUFFIXES]
    folders = dropins_for(os.path.basename(stem))
    if wanted is not None:
        folder = os.path.basename(os.path.normpath(wanted))
        if folder not in folders:
            raise Refusal("For this engine, --use takes one of: %s." % ", ".join(folders))
        return folder
    for folder in folders:
        if all(same_text(path, dropin_file(folder, path)) for path in paths):
            return folder
    header, source = [p + BACKUP if os.path.isfile(p + BACKUP) else p for p in paths]
    if is_dropin(header) or is_dropin(source):
        raise Refusal(
            "This engine has an older or edited drop-in, and no backup that tells its release.\n"
            "To replace it, add --use and one of: %s." % ", ".join(folders)
        )
    return recognise(header, source)


def swap(stem, wanted):
    # type: (str, str | None) -> None
    paths = [stem + suffix for suffix in SUFFIXES]
    check_backups(paths)
    folder = choose_dropin(stem, wanted)
    stale = [path for path in paths if not same_text(path, dropin_file(folder, path))]
    with Changes() as changes:
        for path in stale:
            if is_dropin(path) or os.path.lexists(path + BACKUP):
                changes.clear(path, known_copies(path))
            else:
                changes.rename(path, path + BACKUP)
                changes.notes.append("The engine's own file is kept as %s." % (path + BACKUP))
            changes.copy(dropin_file(folder, path), path)
    print("The drop-in %s is %s in place." % (folder, "now" if stale else "already"))


def swap_back(stem):
    # type: (str) -> None
    paths = [stem + suffix for suffix in SUFFIXES]
    check_backups(paths)
    for path in paths:
        if is_dropin(path) and not os.path.isfile(path + BACKUP):
            raise Refusal("There is no backup of %s. Restore it from the engine's release." % path)
    paths = [path for path in paths if os.path.isfile(path + BACKUP)]
    if not paths:
        print("This engine is not swapped, so there is nothing to undo.")
        return
    with Changes() as changes:
        for path in paths:
            changes.clear(path, known_copies(path))
            changes.rename(path + BACKUP, path)
            # With its old date, the file would look to a build as if it were already compiled.
            os.utime(path, None)
    print(
        "The engine's own scheduler is back. Remove ccsched's build lines, and rebuild everything."
    )


# The build lines.


def cmake_string(path):
    # type: (str) -> str
    return '"%s"' % re.sub(r'([\\"$;])', r"\\\1", path.replace(os.sep, "/"))


def make_word(path):
    # type: (str) -> str
    return "'%s'" % path.replace("'", "'\\''").replace("$", "$$").replace("#", "\\#")


class Library(object):
    """Where this copy of ccsched has its headers and libraries, in a checkout or installed."""

    def __init__(self):
        # type: () -> None
        self.root = os.path.dirname(DROPINS)
        self.is_checkout = os.path.isfile(os.path.join(self.root, "Cargo.toml"))
        if self.is_checkout:
            self.lib = os.path.join(self.root, "target", "release")
            self.manual = os.path.join(self.root, "docs", "platforms.md")
        else:
            self.root = os.path.dirname(os.path.dirname(self.root))
            self.manual = os.path.join(self.root, "share", "doc", "ccsched", "docs", "platforms.md")
        self.include = os.path.join(self.root, "include")

    def cmake(self, listing):
        # type: (str) -> str
        """The target is made by the file that lists the scheduler, or by the one above it."""
        for folder in (os.path.dirname(listing), os.path.dirname(os.path.dirname(listing))):
            path = os.path.join(folder, "CMakeLists.txt")
            text = read_text(path) if os.path.isfile(path) else ""
            target = re.search(r"(?im)^\s*add_library\s*\(\s*([^\s)]+)", text)
            if target:
                break
        if self.is_checkout:
            find = "add_subdirectory(%s ccsched)" % cmake_string(self.root)
        else:
            find = "find_package(ccsched REQUIRED PATHS %s)" % cmake_string(self.root)
        name = target.group(1) if target else "YOUR_ENGINE_TARGET"
        return "CMake: add to the end of %s\n    %s\n    %s" % (
            path if target else "the file that makes the engine's target",
            find,
            "target_link_libraries(%s ccsched::ccsched)" % name,
        )

    def make(self, path):
        # type: (str) -> str
        if self.is_checkout:
            first, lib = "run `make lib` in %s, then " % self.root, make_word(self.lib)
        else:
            config = make_word(os.path.join(self.root, "lib", "pkgconfig"))
            first = ""
            lib = "$(shell PKG_CONFIG_PATH=%s pkg-config --variable=libdir ccsched)" % config
        return (
            "make: %sadd to the end of %s\n    INCLUDES += -I%s\n"
            "    SHAREDLIBS += -L%s -lccsched -Wl,-rpath,%s"
            % (first, path, make_word(self.include), lib, lib)
        )

    def android(self, path):
        # type: (str) -> str
        return (
            "Android.mk: check out ccsched as the engine's external/ccsched. In %s, add the "
            "first line to the first module, before its include $(BUILD_STATIC_LIBRARY), and the "
            "second at the end\n    LOCAL_STATIC_LIBRARIES += ccsched_static\n"
            "    $(call import-module,external/ccsched)" % path
        )

    def xcode(self, path):
        # type: (str) -> str
        return (
            "Xcode: in the engine's target of %s, add to\n    Header Search Paths: %s\n"
            "    Link Binary With Libraries: libccsched.a" % (os.path.dirname(path), self.include)
        )

    def visual_studio(self, path):
        # type: (str) -> str
        return (
            "Visual Studio: in %s, add to\n    Additional Include Directories: %s\n"
            "    Additional Dependencies: ccsched.lib and its system libraries"
            % (path, self.include)
        )


def print_build_lines(stem):
    # type: (str) -> None
    """Prints what to add to each of the engine's build files that compiles the scheduler."""
    library = Library()
    advisers = [
        (r"/CMakeLists\.txt$", library.cmake),
        (r"/proj\.linux/Makefile$", library.make),
        (r"/Android\.mk$", library.android),
        (r"/project\.pbxproj$", library.xcode),
        (r"\.vcx?proj$", library.visual_studio),
    ]
    folder, name = os.path.split(stem)
    engine = os.path.dirname(folder)
    if os.path.basename(folder) in ("base", "2d"):
        engine = os.path.dirname(engine)
    advice = []
    for folder, files in walk(engine):
        for path in [os.path.join(folder, file) for file in files]:
            for pattern, advise in advisers:
                is_build_file = re.search(pattern, path.replace(os.sep, "/")) and os.path.isfile(
                    path
                )
                if is_build_file and re.search(r"\b%s\.(cpp|o)\b" % name, read_text(path)):
                    advice.append(advise(path))
    general = "Compile %s.cpp with the include path %s, and link the library ccsched."
    print("\n" + "\n\n".join(sorted(advice) or [general % (name, library.include)]))
    print("\nThen rebuild the engine and the game from clean, because the classes change size.")
    print("For the other steps on Android, Apple's systems and Windows, see %s." % library.manual)


def main():
    # type: () -> int
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the folder of the engine, or of a game that holds it")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--use", metavar="DROPIN", help="swap in this drop-in, such as 3.16-4.0")
    choice.add_argument("--undo", action="store_true", help="put the engine's own files back")
    arguments = parser.parse_args()
    # A path may have characters that the console lacks.
    getattr(sys.stdout, "reconfigure", lambda **_: None)(errors="backslashreplace")
    try:
        stem = find_scheduler(os.path.abspath(arguments.folder))
        print("Found the scheduler in %s." % os.path.dirname(stem))
        if arguments.undo:
            swap_back(stem)
            return 0
        swap(stem, arguments.use)
    except (Refusal, EnvironmentError) as reason:
        sys.stdout.flush()
        print("%s\nNothing was changed." % reason, file=sys.stderr)
        return 1
    print_build_lines(stem)
    return 0


if __name__ == "__main__":
    sys.exit(main())
