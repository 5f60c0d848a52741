"""Recognises the release that a stock scheduler comes from."""

from __future__ import print_function

import os
import re

from swapper.dropins import dropins_for
from swapper.engine import Engine  # noqa: F401
from swapper.files import DROPINS, Refusal, read_table, read_text, short_hash

# A comment matches outside the group. Anything else but white space is a token.
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | ( "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \w+ | \S )""",
    re.VERBOSE | re.DOTALL,
)


def fingerprint(path):
    # type: (str) -> str
    """Returns a hash of C++ source that ignores comments and white space."""
    tokens = TOKEN.findall(read_text(path).replace("\\\n", ""))
    return short_hash(" ".join(filter(None, tokens)))


def recognise(engine):
    # type: (Engine) -> str
    """Names the release that two stock files come from, and returns the folder of its drop-in."""
    known = read_table(os.path.join(DROPINS, "releases.txt"), 4)
    header, source = engine.stock_files()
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
        % ("\n  ".join(findings), ", ".join(dropins_for(engine.name)))
    )
