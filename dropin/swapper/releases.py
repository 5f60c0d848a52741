"""Recognises the release that a scheduler comes from, or says how it differs from the nearest."""

from __future__ import print_function

import collections
import os
import re

from swapper import outline
from swapper.dropins import dropins_for
from swapper.engine import Engine  # noqa: F401
from swapper.files import DROPINS, Refusal, read_table, read_text, without_comments

Release = collections.namedtuple("Release", "header source folder name")

# Engines without a drop-in, which their code gives away even if it is modified. Each has a pattern
# for the header and source together, a name and the reason.
FAMILIES = [
    (
        r"\bCCSchedulerScriptHandle\b",
        "quick-cocos2d-x 2.2",
        "from 2.2.3 on, it replaced the engine's class for script entries, which the drop-in needs",
    ),
    (
        r'#\s*include\s*"axmol/base/',
        "axmol's 3.0 branch",
        "it is not released, and its classes still change",
    ),
    (
        r"\bNS_AX_BEGIN\b|\bNS_CC_BEGIN\b[\s\S]*\bstd::string_view\b",
        "adxe, or axmol before 2.2",
        "it has renamed or changed the types that the drop-in for 4.0 needs, and does not yet have "
        "the rules of axmol 2.2. Upgrade it to 2.2 or later",
    ),
]
MOST_LINES_SHOWN = 20


def distance(edits):
    # type: (list[tuple[int, int, int]]) -> int
    return sum(max(end - start, replaced) for start, end, replaced in edits)


def describe(path, statements, edits):
    # type: (str, list[outline.Statement], list[tuple[int, int, int]]) -> list[str]
    """Quotes the user's own lines that the release lacks, and says where it has more."""
    source = read_text(path).split("\n")
    lines = []
    for start, end, replaced in edits:
        for number in sorted({line for text, line in statements[start:end] if text not in "{}"}):
            kind = "changed" if replaced else "added"
            lines.append("    line %d, %s: %s" % (number, kind, source[number - 1].strip()))
        if replaced > end - start:
            place = "before line %d" % statements[end].line if statements[end:] else "at the end"
            lines.append("    %s, statements removed: %d" % (place, replaced - (end - start)))
    if len(lines) > MOST_LINES_SHOWN:
        lines[MOST_LINES_SHOWN:] = ["    and %d more" % (len(lines) - MOST_LINES_SHOWN)]
    return ["  %s %s" % (os.path.basename(path), "differs:" if edits else "is the same.")] + lines


def explain(engine, releases, files):
    # type: (Engine, list[Release], list[list[outline.Statement]]) -> str
    """Says what an unknown scheduler is nearest to."""
    known = {row[0]: row[1] for row in read_table(os.path.join(DROPINS, "outlines.txt"), 2)}
    ours = [outline.outline(statements) for statements in files]
    comparisons = [
        (release, [outline.edits(known[release[i]], ours[i]) for i in (0, 1)])
        for release in releases
        if release.folder in ["-"] + dropins_for(engine.name)
    ]
    near = [
        (release, edits)
        for release, edits in comparisons
        if distance(edits[1]) <= len(known[release.source]) // 4  # Half of its statements.
    ]
    if not near:
        return (
            "This scheduler has been modified so far that no release is near it.\n"
            "To swap anyway, add --use and one of: %s." % ", ".join(dropins_for(engine.name))
        )
    release, edits = min(near, key=lambda pair: distance(pair[1][0] + pair[1][1]))
    lines = ["This scheduler has been modified, or is from a release that I do not know."]
    lines.append("The nearest is that of %s." % release.name)
    for path, statements, changed in zip(engine.stock_files(), files, edits):
        lines += describe(path, statements, changed)
    if release.folder != "-":
        lines.append(
            "These changes would not carry over. To swap anyway, add --use %s. Then --compare "
            "shows whether your game notices." % release.folder
        )
    return "\n".join(lines)


def refuse_family(source):
    # type: (str) -> None
    code = without_comments(source)
    for pattern, name, reason in FAMILIES:
        if re.search(pattern, code):
            raise Refusal("This is the scheduler of %s, which has no drop-in: %s." % (name, reason))


def recognise(engine):
    # type: (Engine) -> str
    """Names the release of the engine's own two files, and returns the folder of its drop-in."""
    releases = [Release(*row) for row in read_table(os.path.join(DROPINS, "releases.txt"), 4)]
    sources = [read_text(path) for path in engine.stock_files()]
    files = [outline.statements_of(sources[0], True), outline.statements_of(sources[1], False)]
    prints = tuple(outline.fingerprint(statements) for statements in files)
    for release in releases:
        if release[:2] == prints and release.folder == "-":
            raise Refusal("This is the scheduler of %s." % release.name)
        if release[:2] == prints:
            print("The engine's own files are the stock scheduler of %s." % release.name)
            return str(release.folder)
    refuse_family("\n".join(sources))
    raise Refusal(explain(engine, releases, files))
