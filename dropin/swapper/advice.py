"""Prints what to add by hand to each of the engine's build files."""

from __future__ import print_function

import os
import re

from swapper.engine import Engine  # noqa: F401
from swapper.files import DROPINS, read_text, walk


def cmake_string(path):
    # type: (str) -> str
    return '"%s"' % re.sub(r'([\\"$;])', r"\\\1", path.replace(os.sep, "/"))


def make_word(path):
    # type: (str) -> str
    return "'%s'" % path.replace("'", "'\\''").replace("$", "$$").replace("#", "\\#")


class Library(object):
    """Where this copy of ccsched has its headers and libraries, in a checkout or installed."""

    def __init__(self):
        # type: () -> None
        self.root = os.path.dirname(DROPINS)
        self.is_checkout = os.path.isfile(os.path.join(self.root, "Cargo.toml"))
        if self.is_checkout:
            self.lib = os.path.join(self.root, "target", "release")
            self.manual = os.path.join(self.root, "docs", "platforms.md")
        else:
            self.root = os.path.dirname(os.path.dirname(self.root))
            self.manual = os.path.join(self.root, "share", "doc", "ccsched", "docs", "platforms.md")
        self.include = os.path.join(self.root, "include")

    def cmake(self, listing):
        # type: (str) -> str
        """The target is made by the file that lists the scheduler, or by the one above it."""
        for folder in (os.path.dirname(listing), os.path.dirname(os.path.dirname(listing))):
            path = os.path.join(folder, "CMakeLists.txt")
            text = read_text(path) if os.path.isfile(path) else ""
            target = re.search(r"(?im)^\s*add_library\s*\(\s*([^\s)]+)", text)
            if target:
                break
        if self.is_checkout:
            find = "add_subdirectory(%s ccsched)" % cmake_string(self.root)
        else:
            find = "find_package(ccsched REQUIRED PATHS %s)" % cmake_string(self.root)
        name = target.group(1) if target else "YOUR_ENGINE_TARGET"
        return "CMake: add to the end of %s\n    %s\n    %s" % (
            path if target else "the file that makes the engine's target",
            find,
            "target_link_libraries(%s ccsched::ccsched)" % name,
        )

    def make(self, path):
        # type: (str) -> str
        if self.is_checkout:
            first, lib = "run `make lib` in %s, then " % self.root, make_word(self.lib)
        else:
            config = make_word(os.path.join(self.root, "lib", "pkgconfig"))
            first = ""
            lib = "$(shell PKG_CONFIG_PATH=%s pkg-config --variable=libdir ccsched)" % config
        return (
            "make: %sadd to the end of %s\n    INCLUDES += -I%s\n"
            "    SHAREDLIBS += -L%s -lccsched -Wl,-rpath,%s"
            % (first, path, make_word(self.include), lib, lib)
        )

    def android(self, path):
        # type: (str) -> str
        return (
            "Android.mk: check out ccsched as the engine's external/ccsched. In %s, add the "
            "first line to the first module, before its include $(BUILD_STATIC_LIBRARY), and the "
            "second at the end\n    LOCAL_STATIC_LIBRARIES += ccsched_static\n"
            "    $(call import-module,external/ccsched)" % path
        )

    def xcode(self, path):
        # type: (str) -> str
        return (
            "Xcode: in the engine's target of %s, add to\n    Header Search Paths: %s\n"
            "    Link Binary With Libraries: libccsched.a" % (os.path.dirname(path), self.include)
        )

    def visual_studio(self, path):
        # type: (str) -> str
        return (
            "Visual Studio: in %s, add to\n    Additional Include Directories: %s\n"
            "    Additional Dependencies: ccsched.lib and its system libraries"
            % (path, self.include)
        )


def print_build_lines(engine):
    # type: (Engine) -> None
    """Prints what to add to each of the engine's build files that compiles the scheduler."""
    library = Library()
    advisers = [
        (r"/CMakeLists\.txt$", library.cmake),
        (r"/proj\.linux/Makefile$", library.make),
        (r"/Android\.mk$", library.android),
        (r"/project\.pbxproj$", library.xcode),
        (r"\.vcx?proj$", library.visual_studio),
    ]
    advice = []
    for folder, files in walk(engine.root):
        for path in [os.path.join(folder, file) for file in files]:
            for pattern, advise in advisers:
                is_build_file = re.search(pattern, path.replace(os.sep, "/")) and os.path.isfile(
                    path
                )
                if is_build_file and engine.is_compiled_by(path):
                    advice.append(advise(path))
    general = "Compile %s.cpp with the include path %s, and link the library ccsched."
    print("\n" + "\n\n".join(sorted(advice) or [general % (engine.name, library.include)]))
    print("\nThen rebuild the engine and the game from clean, because the classes change size.")
    print("For the other steps on Android, Apple's systems and Windows, see %s." % library.manual)
