"""Reading a user's files. `changes` is the only module that writes them."""

import codecs
import glob
import hashlib
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator  # noqa: F401

# The folder of swap.py and the drop-ins.
DROPINS = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
LINE_END = r"\r*\n|\r"


class Refusal(Exception):
    """The reason why nothing was changed."""


def without_comments(source):
    # type: (str) -> str
    return re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", source)


def glob_under(folder, *pattern):
    # type: (str, str) -> list[str]
    """Returns the paths that match below `folder`, whose own name is no pattern."""
    return glob.glob(os.path.join(re.sub(r"([*?[])", r"[\1]", folder), *pattern))


def read_bytes(path):
    # type: (str) -> bytes
    with open(path, "rb") as source:
        return source.read()


def split_encoding(data):
    # type: (bytes) -> tuple[bytes, str]
    """Returns a file's byte-order mark, and an encoding that gives all its other bytes back.

    Only ASCII has a meaning for us, so Latin-1 serves for UTF-8, GBK and their like.
    """
    for mark, encoding in (
        (codecs.BOM_UTF8, "latin-1"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ):
        if data.startswith(mark):
            return mark, encoding
    return b"", "latin-1"


def plain_text(data):
    # type: (bytes) -> str
    """Returns a file's text with plain line ends, and with escapes for all that is not ASCII."""
    mark, encoding = split_encoding(data)
    text = data[len(mark) :].decode(encoding, "replace").encode("ascii", "xmlcharrefreplace")
    return re.sub(LINE_END, "\n", str(text.decode("ascii")))


def read_text(path):
    # type: (str) -> str
    return plain_text(read_bytes(path))


def short_hash(text):
    # type: (str) -> str
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:16]


def digest(data):
    # type: (bytes) -> str
    """Returns a hash that knows a file of ours again after git has changed its line ends."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def read_table(path, columns):
    # type: (str, int) -> list[list[str]]
    """Returns the rows of one of our tables. The last column may have spaces in it."""
    lines = read_text(path).splitlines()
    return [line.split(None, columns - 1) for line in lines if line and not line.startswith("#")]


def relative(path, start):
    # type: (str, str) -> str
    """Returns a path as build files and git spell it on every system."""
    return os.path.relpath(path, start).replace(os.sep, "/")


def walk(top):
    # type: (str) -> Iterator[tuple[str, list[str]]]
    """Yields each folder and its files once. It follows links, since an engine is often one."""
    seen = set()
    for folder, folders, files in os.walk(top, followlinks=True):
        is_ccsched = os.path.isfile(os.path.join(folder, "dropin", "swap.py"))
        if is_ccsched or os.path.realpath(folder) in seen:
            del folders[:]
            continue
        seen.add(os.path.realpath(folder))
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield folder, sorted(files)


def all_files(top):
    # type: (str) -> list[str]
    return [os.path.join(folder, name) for folder, names in walk(top) for name in names]


def matching(paths, pattern):
    # type: (list[str], str) -> list[str]
    """Returns the files whose paths, spelt with slashes, match a regular expression."""
    return [p for p in paths if re.search(pattern, p.replace(os.sep, "/")) and os.path.isfile(p)]
