"""Finds where a game's projects ask for an older system or processor than Rust supports."""

import re

from swapper.engine import Engine  # noqa: F401
from swapper.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator  # noqa: F401

ANDROID = r"/(Application\.mk|gradle\.properties|build\.gradle|AndroidManifest\.xml)$"
XCODE = r"/project\.pbxproj$"

# The files to read, the setting in them, the lowest value that will do, and what that means.
LEVELS = [
    (
        ANDROID,
        r"""\b(APP_PLATFORM|PROP_APP_PLATFORM|PROP_MIN_SDK_VERSION|minSdkVersion)"""
        r"""[ \t:="']+(?:android-)?(\d+)""",
        (21,),
        "Android API level 21",
    ),
    (XCODE, r'\b(IPHONEOS_DEPLOYMENT_TARGET) = "?([\d.]+)', (10,), "iOS 10"),
    (XCODE, r'\b(MACOSX_DEPLOYMENT_TARGET) = "?([\d.]+)', (10, 12), "macOS 10.12"),
]

# The files to read, the setting in them, and the processors for which there is no library.
PROCESSORS = [
    (ANDROID, r"\b(APP_ABI|PROP_APP_ABI|abiFilters)\b(.*)", {"armeabi", "mips", "mips64"}),
    (XCODE, r"\b(ARCHS|VALID_ARCHS) = ([^;]*)", {"armv6", "armv7", "armv7s", "i386"}),
]


def settings(engine, files, setting):
    # type: (Engine, str, str) -> Iterator[tuple[str, str, str]]
    """Yields the path, name and value of each such setting in the game's projects."""
    # The libraries that a game bundles have their own lowest levels, which do not count.
    paths = [path for path in engine.find_in_game(files) if re.search(r"proj[./\\]", path)]
    for path in paths + (engine.builds(files) if files == XCODE else []):
        text = re.sub(r"(?m)^\s*(#|//).*", "", read_text(path))
        for name, value in sorted(set(re.findall(setting, text))):
            yield path, name, value


def shortfalls(engine):
    # type: (Engine) -> list[str]
    """Returns a line for each setting that must change before its platform can have ccsched."""
    lines = set()
    for files, setting, lowest, meaning in LEVELS:
        for path, name, value in settings(engine, files, setting):
            if tuple(int(number) for number in re.findall(r"\d+", value)) < lowest:
                lines.add("%s: %s is %s, and ccsched needs %s." % (path, name, value, meaning))
    for files, setting, lacking in PROCESSORS:
        for path, name, value in settings(engine, files, setting):
            found = " or ".join(sorted(lacking.intersection(re.findall(r"[\w-]+", value))))
            if found:
                lines.add("%s: %s has %s, for which ccsched has no library." % (path, name, found))
    return sorted(lines)
