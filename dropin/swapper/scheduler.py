"""Swaps the engine's two scheduler files for a drop-in's, and back."""

from __future__ import print_function

import os

from swapper.changes import Changes  # noqa: F401
from swapper.dropins import dropin_file, dropins_for, is_dropin, unedited
from swapper.engine import BACKUP, Engine  # noqa: F401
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
    folders = {
        unedited(path).get(digest(read_bytes(path))) if os.path.isfile(path) else None
        for path in engine.files
    }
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


def keep_if_edited(path, changes):
    # type: (str, Changes) -> None
    if not equals_backup(path):
        changes.keep_if_edited(path, unedited(path))


def swap(engine, folder, changes):
    # type: (Engine, str, Changes) -> None
    stale = False
    for path in engine.files:
        data = read_bytes(dropin_file(folder, path))
        if os.path.isfile(path) and digest(read_bytes(path)) == digest(data):
            continue
        stale = True
        if is_dropin(path) or os.path.lexists(path + BACKUP):
            keep_if_edited(path, changes)
        else:
            changes.move(path, path + BACKUP)
            changes.notes.append("The engine's own file is kept as %s." % (path + BACKUP))
        changes.write(path, data)
    changes.notes.append("The drop-in %s is %s in place." % (folder, "now" if stale else "already"))


def swap_back(engine, changes):
    # type: (Engine, Changes) -> bool
    """Tells whether the engine was swapped."""
    for path in engine.files:
        if is_dropin(path) and not os.path.isfile(path + BACKUP):
            raise Refusal("There is no backup of %s. Restore it from the engine's release." % path)
    paths = [path for path in engine.files if os.path.isfile(path + BACKUP)]
    for path in paths:
        keep_if_edited(path, changes)
        # With its old date, the file would look to a build as if it were already compiled.
        changes.touch(path + BACKUP)
        changes.move(path + BACKUP, path)
    return bool(paths)
