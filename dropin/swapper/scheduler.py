"""Swaps the engine's two scheduler files for a drop-in's, and back."""

from __future__ import print_function

import os

from swapper.changes import Changes  # noqa: F401
from swapper.dropins import dropin_file, dropins_for, is_dropin, unedited
from swapper.engine import BACKUP, DROPIN, Engine  # noqa: F401
from swapper.files import Refusal, digest, read_bytes
from swapper.releases import recognise


def equals_backup(path):
    # type: (str) -> bool
    both = os.path.isfile(path) and os.path.isfile(path + BACKUP)
    return both and read_bytes(path) == read_bytes(path + BACKUP)


def check_backups(engine):
    # type: (Engine) -> None
    """Refuses if the engine's files have been replaced since the backup, as by an upgrade."""
    for path in engine.files:
        both = os.path.isfile(path) and os.path.lexists(path + BACKUP)
        if both and not is_dropin(path) and not equals_backup(path):
            raise Refusal(
                "%s is not a drop-in, and differs from the backup of an earlier swap, %s.\n"
                "Move away the one that you no longer want." % (path, path + BACKUP)
            )


def installed_dropin(engine):
    # type: (Engine) -> str | None
    """Returns the folder of the drop-in that is in place, if its files tell."""
    folders = set()
    for path in engine.files:
        copy = path + DROPIN if os.path.isfile(path + DROPIN) else path
        folders.add(unedited(path).get(digest(read_bytes(copy))) if os.path.isfile(copy) else None)
    return folders.pop() if len(folders) == 1 else None


def choose_dropin(engine, wanted):
    # type: (Engine, str | None) -> str
    folders = dropins_for(engine.name)
    if wanted is not None:
        folder = os.path.basename(os.path.normpath(wanted))
        if folder not in folders:
            raise Refusal("For this engine, --use takes one of: %s." % ", ".join(folders))
        return folder
    installed = installed_dropin(engine)
    if installed:
        return installed
    if any(is_dropin(path) for path in engine.stock_files()):
        raise Refusal(
            "This engine has an older or edited drop-in, and no backup that tells its release.\n"
            "To replace it, add --use and one of: %s." % ", ".join(folders)
        )
    return recognise(engine)


def plain_files(engine, folder):
    # type: (Engine, str) -> dict[str, bytes]
    """Returns the files of a swap that leaves the build files to the user."""
    return {path: read_bytes(dropin_file(folder, path)) for path in engine.files}


def replaceable(path, written):
    # type: (str, set[str]) -> set[str]
    """Returns the digests of what may be replaced at one of the scheduler's paths."""
    backup = [digest(read_bytes(path))] if equals_backup(path) else []
    return written.union(unedited(path), backup)


def swap(engine, files, written, changes):
    # type: (Engine, dict[str, bytes], set[str], Changes) -> bool
    """Puts `files` in place, and tells if any was not. `written` are digests of earlier ones."""
    stale = False
    for path in engine.files:
        ours = replaceable(path, written)
        if path + DROPIN in files:
            stale |= changes.update(path + DROPIN, files[path + DROPIN], ours)
        if is_dropin(path) or os.path.lexists(path + BACKUP):
            stale |= changes.update(path, files[path], ours)
        else:
            changes.move(path, path + BACKUP)
            changes.notes.append("The engine's own file is kept as %s." % (path + BACKUP))
            changes.write(path, files[path])
            stale = True
    return stale


def require_backups(engine):
    # type: (Engine) -> None
    for path in engine.files:
        if is_dropin(path) and not os.path.isfile(path + BACKUP):
            raise Refusal("There is no backup of %s. Restore it from the engine's release." % path)


def swap_back(engine, written, changes):
    # type: (Engine, set[str], Changes) -> None
    require_backups(engine)
    for path in engine.files:
        ours = replaceable(path, written)
        if os.path.isfile(path + BACKUP):
            changes.keep_if_edited(path, ours)
            # With its old date, the file would look to a build as if it were already compiled.
            changes.touch(path + BACKUP)
            changes.move(path + BACKUP, path)
        if os.path.isfile(path + DROPIN):
            changes.keep_if_edited(path + DROPIN, ours)
            changes.remove(path + DROPIN)
