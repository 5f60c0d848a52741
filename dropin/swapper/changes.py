"""The one way in which a user's files are changed.

A command first plans all its changes, so a refusal changes nothing. Each step is then one rename
or removal, in an order that never leaves the user's text without a copy. So nothing is rolled
back: the command can be stopped anywhere, and running it again finishes the work.
"""

import ctypes
import os
import re
import shutil
import sys

from swapper.files import LINE_END, Refusal, digest, read_bytes, split_encoding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Container, Sequence  # noqa: F401

# The comment that ends each line that we add to a user's file.
MARK = "added by ccsched's swap.py"
# What the name of a file's next text ends in, until that takes the file's place.
DRAFT = ".ccsched-draft"


class Unfinished(Exception):
    """Some steps were taken, and then one failed."""


class Changes(object):
    """A plan of changes, which `apply` carries out."""

    def __init__(self, leftovers):
        # type: (list[str]) -> None
        """`leftovers` are the drafts of a run that was killed."""
        self._leftovers = leftovers
        # What to tell the user afterwards.
        self.notes = []  # type: list[str]
        self._edited = {}  # type: dict[str, bytes]
        self._steps = []  # type: list[Callable[[], None]]
        self._drafts = []  # type: list[tuple[str, bytes, bool]]

    def write(self, path, data, keep_mode=False):
        # type: (str, bytes, bool) -> None
        """Makes a file, or replaces one that holds nothing of the user's that `data` lacks."""
        self._drafts.append((path, data, keep_mode))
        self._steps.append(lambda: replace(path + DRAFT, path))

    def move(self, old, new):
        # type: (str, str) -> None
        """Renames a file, and likewise replaces what has the new name."""
        self._steps.append(lambda: replace(old, new))

    def touch(self, path):
        # type: (str) -> None
        """Makes a file look new to a build."""
        self._steps.append(lambda: os.utime(path, None))

    def remove(self, path):
        # type: (str) -> None
        """Removes a file that holds nothing of the user's, or has a copy."""
        self._steps.append(lambda: os.remove(path))

    def remove_if_empty(self, folder):
        # type: (str) -> None
        self._steps.append(lambda: None if os.listdir(folder) else os.rmdir(folder))

    def keep_if_edited(self, path, ours):
        # type: (str, Container[str]) -> None
        """Copies a file that is about to be replaced, unless its digest is one of `ours`."""
        if os.path.isfile(path) and digest(read_bytes(path)) not in ours:
            aside = unused_name(path + ".old")
            self.write(aside, read_bytes(path))
            self.notes.append("An older or edited file is kept as %s." % aside)

    def update(self, path, data, ours):
        # type: (str, bytes, Container[str]) -> bool
        """Brings a file of ours up to date without losing an edit, and tells if it was not."""
        if os.path.isfile(path) and digest(read_bytes(path)) == digest(data):
            return False
        self.keep_if_edited(path, ours)
        self.write(path, data)
        return True

    def set_added_lines(self, path, additions):
        # type: (str, Sequence[tuple[str, Sequence[str]]]) -> bool
        """Makes these the only lines that we have added to a file, and tells if that changes it.

        With no additions, the file is as it was to the byte, but for the user's own later edits.
        An addition is a regular expression and some lines. They go in at the first start of a line
        that is not before the end of the first match, so r"\\Z" stands for the end of the file.
        """
        path = os.path.realpath(path)
        if path in self._edited:
            return False  # A link has led to it already.
        data = read_bytes(path)
        mark, encoding = split_encoding(data)
        try:
            text = data[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            raise Refusal("%s starts as UTF-16 does, but is not that." % path)
        comment = "//" if path.endswith((".h", ".cpp")) else "#"
        edited = with_lines(text, additions, " %s %s" % (comment, MARK), path)
        if edited != text:
            self._edited[path] = data
            self.write(path, mark + edited.encode(encoding), keep_mode=True)
        return edited != text

    def is_empty(self):
        # type: () -> bool
        return not self._steps and not self._leftovers

    def apply(self):
        # type: () -> None
        """Writes all new text beside its place first, which is where a full disk would show."""
        # Building the libraries may have taken minutes since the plan was begun.
        for path, data in self._edited.items():
            if read_bytes(path) != data:
                raise Refusal("%s was edited while the command ran. Run it again." % path)
        folders = []  # type: list[str]
        try:
            for path in self._leftovers:
                os.remove(path)
            for path, data, keep_mode in self._drafts:
                make_folder(os.path.dirname(path), folders)
                write_draft(path, data)
                if keep_mode:
                    shutil.copymode(path, path + DRAFT)
            for number, step in enumerate(self._steps):
                try:
                    step()
                except EnvironmentError as error:
                    raise Unfinished(error) if number else error
        finally:
            for path, _, _ in self._drafts:
                if os.path.lexists(path + DRAFT):
                    os.remove(path + DRAFT)
            for folder in reversed(folders):
                if not os.listdir(folder):
                    os.rmdir(folder)


def with_lines(text, additions, comment, path):
    # type: (str, Sequence[tuple[str, Sequence[str]]], str, str) -> str
    # A line is kept with the line end before it. So a file that does not end in one stays so.
    parts = re.split("(%s)" % LINE_END, text)
    usual_end = parts[1] if len(parts) > 1 else "\n"
    pairs = zip([usual_end] + parts[1::2], parts[::2])
    lines = [(end, line) for end, line in pairs if not line.rstrip().endswith(comment)]
    plain = "\n".join(line for _, line in lines)
    places = []
    for pattern, added in additions:
        found = re.search(pattern, plain, re.MULTILINE)
        if not found:
            raise Refusal("%s has no place for the line: %s" % (path, added[0]))
        before = plain[: found.end()]
        places.append((before.count("\n") + bool(before and not before.endswith("\n")), added))
    for place, added in reversed(sorted(places, key=lambda pair: pair[0])):
        lines[place:place] = [(usual_end, line + comment) for line in added]
    return "".join(end + line for end, line in lines)[len(lines[0][0]) if lines else 0 :]


def write_draft(path, data):
    # type: (str, bytes) -> None
    with open(path + DRAFT, "wb") as draft:
        draft.write(data)
        draft.flush()
        os.fsync(draft.fileno())


def make_folder(folder, made):
    # type: (str, list[str]) -> None
    if not os.path.isdir(folder):
        make_folder(os.path.dirname(folder), made)
        os.mkdir(folder)
        made.append(folder)


def replace(old, new):
    # type: (str, str) -> None
    """Renames over a file in one step. Python 2 has no function for that on Windows."""
    if sys.platform == "win32" and not hasattr(os, "replace"):
        if not ctypes.windll.kernel32.MoveFileExA(old, new, 1):
            raise ctypes.WinError()
    else:
        getattr(os, "replace", os.rename)(old, new)


def unused_name(name):
    # type: (str) -> str
    path, number = name, 1
    while os.path.lexists(path):
        number += 1
        path = "%s%d" % (name, number)
    return path
