"""Reduces C++ source to its statements, without comments, layout, logging and assertions."""

import base64
import collections
import difflib
import hashlib
import re

from swapper.files import short_hash

# A comment matches outside the group. Anything else but white space is a token.
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | \\\n | ( "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \w+
        | \+\+ | -- | [=!<>]= | :: | \n | \S )""",
    re.VERBOSE | re.DOTALL,
)
# These patterns apply to a statement whose tokens are joined by spaces.
REPORT = re.compile(
    r"((cocos2d|ax|std)? ?:: )?((CC|AX)_?(LOG\w*|ASSERT)|CCLog|CCAssert|assert|log|printf) \("
)
SIDE_EFFECT = re.compile(r" (=|\+\+|--|delete|new) ")
# A test that calls nothing.
PLAIN_IF = re.compile(r"if \( [^()]* \)$")

Statement = collections.namedtuple("Statement", "text line")


def split_statements(source):
    # type: (str) -> list[Statement]
    """A directive, a brace, a label, and the head of an `if`, `else` or loop count as one each."""
    statements = []
    words = []  # type: list[str]
    line = first_line = 1
    depth = 0
    for found in TOKEN.finditer(source + "\n"):
        token = found.group(1)
        in_directive = words[:1] == ["#"]
        starts_anew = token in ("{", "}", "#") and not in_directive and not depth
        if words and (starts_anew or (token == "\n" and in_directive)):
            statements.append(Statement(" ".join(words), first_line))
            words = []
        if token and token != "\n":
            first_line = first_line if words else line
            words.append(token)
        if token and token != "\n" and words[0] != "#":
            depth = max(0, depth + (token == "(") - (token == ")"))
            ends_head = token == ")" and words[0] in ("if", "for", "while")
            if not depth and (ends_head or token in ("{", "}", ";", "else")):
                statements.append(Statement(" ".join(words), first_line))
                words = []
        line += found.group(0).count("\n")
    return statements + ([Statement(" ".join(words), first_line)] if words else [])


def is_report(text):
    # type: (str) -> bool
    """Tells whether a statement only logs or asserts."""
    bare = re.sub(r'"(\\.|[^"\\])*"', "", text)
    return bool(REPORT.match(bare)) and not SIDE_EFFECT.search(bare)


def statements_of(source, is_header):
    # type: (str, bool) -> list[Statement]
    """Returns the statements that can bear on the scheduler's rules.

    A source may include another header for its logging. What a header includes, others count on.
    """
    kept = []  # type: list[Statement]
    for statement in split_statements(source):
        last = kept[-1].text if kept else ""
        if is_report(statement.text) or statement.text == ";":
            # It may be the whole body of the statement before it, which must not get another.
            if re.match(r"(if|for|while) \(|else$", last):
                kept += [Statement("{", statement.line), Statement("}", statement.line)]
        elif statement.text == "# endif" and last.startswith("# if"):
            kept.pop()
        elif is_header or not statement.text.startswith("# include"):
            if statement.text != "else":
                drop_empty_branch(kept)
            kept.append(statement)
    return kept


def drop_empty_branch(kept):
    # type: (list[Statement]) -> None
    """Removes a last `if` or `else` that has nothing left in it, and is no other's body."""
    texts = [statement.text for statement in kept[-4:]]
    if len(texts) == 4 and texts[2:] == ["{", "}"] and re.search(r"^#|[;{}]$", texts[0]):
        is_plain_if = PLAIN_IF.match(texts[1]) and not SIDE_EFFECT.search(texts[1])
        if is_plain_if or texts[1] == "else":
            del kept[-3:]
            drop_empty_branch(kept)


def fingerprint(statements):
    # type: (list[Statement]) -> str
    return short_hash("\n".join(statement.text for statement in statements))


def outline(statements):
    # type: (list[Statement]) -> str
    """Returns two characters of a hash for each statement: enough to place an edit, and no code."""
    hashes = [hashlib.sha256(text.encode("ascii")).digest() for text, _ in statements]
    return "".join(str(base64.b64encode(each)[:2].decode("ascii")) for each in hashes)


def edits(known, ours):
    # type: (str, str) -> list[tuple[int, int, int]]
    """Compares two outlines. An edit is a range of our statements, and how many it replaces."""
    old, new = [re.findall("..", text) for text in (known, ours)]
    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(start, end, j - i) for kind, i, j, start, end in opcodes if kind != "equal"]
