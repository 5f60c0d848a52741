"""The kit: the folder in a converted engine that holds all that its builds need of ccsched."""

from __future__ import print_function

import os
import subprocess

from swapper import home
from swapper.changes import DRAFT, Changes  # noqa: F401
from swapper.dropins import dropin_file
from swapper.engine import DROPIN, Engine  # noqa: F401
from swapper.files import DROPINS, digest, read_bytes, read_table, read_text, relative
from swapper.libraries import library_name

# The kit's list of what the command wrote, by which it tells those files from the user's.
MANIFEST = "files.txt"
SETTINGS = "settings.h"
ANDROID_PROCESSORS = {
    "aarch64-linux-android": "defined(__aarch64__)",
    "armv7-linux-androideabi": "defined(__ARM_ARCH_7A__)",
    "i686-linux-android": "defined(__i386__)",
    "x86_64-linux-android": "defined(__x86_64__)",
}


def is_converted(engine):
    # type: (Engine) -> bool
    return os.path.isfile(os.path.join(engine.kit, MANIFEST))


def written(engine):
    # type: (Engine) -> set[str]
    """Returns the digests of the files that an earlier conversion wrote."""
    rows = read_table(os.path.join(engine.kit, MANIFEST), 2) if is_converted(engine) else []
    return {row[0] for row in rows}


def files_under(top):
    # type: (str) -> list[str]
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]
    return [path for path in paths if not path.endswith(DRAFT)]


def scheduler_files(engine, folder, targets):
    # type: (Engine, str, list[str]) -> dict[str, bytes]
    """Returns the drop-in's two files, and the two that choose between it and stock."""
    android = [ANDROID_PROCESSORS[target] for target in targets if target in ANDROID_PROCESSORS]
    words = {
        "@NAME@": engine.name,
        "@DLL@": "CC_DLL" if engine.name == "CCScheduler" else "AX_DLL",
        "@KIT@": relative(engine.kit, engine.folder),
        "@TARGETS@": ", ".join(targets),
        "@ANDROID@": " || ".join(android) or "0",
    }
    files = {}
    for path in engine.files:
        template = "selector%s.in" % os.path.splitext(path)[1]
        text = read_text(os.path.join(DROPINS, "swapper", template))
        for name, word in words.items():
            text = text.replace(name, word)
        files[path] = text.encode("ascii")
        files[path + DROPIN] = read_bytes(dropin_file(folder, path))
    return files


def contents(engine, libraries):
    # type: (Engine, dict[str, bytes]) -> dict[str, bytes]
    sources = {"LICENSE": os.path.join(home.PAPERS, "LICENSE")}
    for path in files_under(os.path.join(DROPINS, "kit")):
        sources[os.path.basename(path).replace("gitignore", ".gitignore")] = path
    # An installed copy may share its include folder with other libraries.
    headers = [os.path.join(home.INCLUDE, name) for name in ("ccsched.h", "ccsched.hpp")]
    for path in headers + files_under(os.path.join(home.INCLUDE, "ccsched")):
        sources[os.path.relpath(path, home.ROOT)] = path
    files = {os.path.join(engine.kit, name): read_bytes(path) for name, path in sources.items()}
    for target, library in libraries.items():
        files[os.path.join(engine.kit, "prebuilt", target, library_name(target))] = library
    return files


def install(engine, libraries, beside, changes):
    # type: (Engine, dict[str, bytes], dict[str, bytes], Changes) -> None
    """Makes the kit, or brings it up to date. It also lists the files `beside` the scheduler."""
    files = contents(engine, libraries)
    lines = ["# What swap.py wrote: each file's digest and name. It keeps a file that has changed."]
    for path, data in sorted(list(files.items()) + list(beside.items())):
        lines.append("%s %s" % (digest(data), relative(path, engine.kit)))
    manifest, listing = os.path.join(engine.kit, MANIFEST), "\n".join(lines) + "\n"
    if not is_converted(engine) or read_text(manifest) != listing:
        changes.write(manifest, listing.encode("ascii"))

    ours = written(engine)
    for path, data in sorted(files.items()):
        if path != os.path.join(engine.kit, SETTINGS) or not os.path.lexists(path):
            changes.update(path, data, ours)
    for path in files_under(engine.kit):
        if path not in files and digest(read_bytes(path)) in ours:
            changes.remove(path)


def remove(engine, changes):
    # type: (Engine, Changes) -> None
    ours = written(engine)
    manifest = os.path.join(engine.kit, MANIFEST)
    for path in files_under(engine.kit):
        if digest(read_bytes(path)) in ours:
            changes.remove(path)
        elif path != manifest:
            changes.notes.append("You made or edited %s, so it is kept." % path)
    if is_converted(engine):
        changes.remove(manifest)
    for folder, _, _ in os.walk(engine.kit, topdown=False):
        changes.remove_if_empty(folder)


def ignored_by_git(engine, others):
    # type: (Engine, list[str]) -> str
    """Returns a line for each of the kit's files and these others that a commit would leave out."""
    names = [
        relative(path, engine.root) for path in [engine.kit] + files_under(engine.kit) + others
    ]
    command = ["git", "check-ignore", "--"] + names
    try:
        git = subprocess.Popen(
            command, cwd=engine.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except EnvironmentError:
        return ""
    return str(git.communicate()[0].decode("ascii", "replace")).rstrip()
