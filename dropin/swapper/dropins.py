"""The drop-ins that this copy of ccsched has."""

import os
import re

from swapper.files import DROPINS, digest, read_bytes, read_table, read_text


def dropin_file(folder, path):
    # type: (str, str) -> str
    """Returns the file of a drop-in that stands in for one of the engine's."""
    return os.path.join(DROPINS, folder, os.path.basename(path))


def dropins_for(name):
    # type: (str) -> list[str]
    """Returns the folders of the drop-ins whose files have this name."""
    folders = [f for f in os.listdir(DROPINS) if os.path.isfile(dropin_file(f, name + ".h"))]
    return sorted(folders, key=lambda folder: [int(n) for n in re.findall(r"\d+", folder)])


def is_dropin(path):
    # type: (str) -> bool
    """Tells whether a file is a drop-in of any version, even one that has been edited."""
    return os.path.isfile(path) and bool(
        re.search("CCSCHED_DROPIN|CCSCHED_SWAP|ccsched/dropin", read_text(path))
    )


def unedited(path):
    # type: (str) -> dict[str, str]
    """Maps the digest of each drop-in for this file, of any release of ours, to its folder."""
    name = os.path.basename(path)
    rows = read_table(os.path.join(DROPINS, "shipped.txt"), 3)
    known = {row[0]: row[1] for row in rows if row[2] == name}
    for folder in dropins_for(os.path.splitext(name)[0]):
        known[digest(read_bytes(dropin_file(folder, path)))] = folder
    return known
