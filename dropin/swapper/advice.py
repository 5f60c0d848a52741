"""Says what to add by hand to each project that the command does not edit."""

import os
import re

from swapper import builds, home
from swapper.engine import Engine  # noqa: F401
from swapper.files import read_text, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator  # noqa: F401

WINDOWS_LIBRARIES = (
    "ccsched.lib;kernel32.lib;ntdll.lib;userenv.lib;ws2_32.lib;dbghelp.lib;"
    "legacy_stdio_definitions.lib"
)


def block(title, *lines):
    # type: (str, *str) -> str
    return "\n    ".join((title,) + lines)


def cmake_string(path):
    # type: (str) -> str
    return '"%s"' % re.sub(r'([\\"$;])', r"\\\1", path.replace(os.sep, "/"))


def make_word(path):
    # type: (str) -> str
    return "'%s'" % path.replace("'", "'\\''").replace("$", "$$").replace("#", "\\#")


def cmake(engine):
    # type: (Engine) -> Iterator[str]
    if home.IS_CHECKOUT:
        find = "add_subdirectory(%s ccsched)" % cmake_string(home.ROOT)
    else:
        find = "find_package(ccsched REQUIRED PATHS %s)" % cmake_string(home.ROOT)
    for path, target in builds.cmake_targets(engine):
        link = "target_link_libraries(%s ccsched::ccsched)" % target
        yield block("CMake: add to the end of %s" % path, find, link)


def make(engine):
    # type: (Engine) -> Iterator[str]
    if home.IS_CHECKOUT:
        first = "run `make lib` in %s, then " % home.ROOT
        lib = make_word(os.path.join(home.ROOT, "target", "release"))
    else:
        config = make_word(os.path.join(home.ROOT, "lib", "pkgconfig"))
        first = ""
        lib = "$(shell PKG_CONFIG_PATH=%s pkg-config --variable=libdir ccsched)" % config
    for path in engine.builds(r"/proj\.linux/Makefile$"):
        yield block(
            "make: %sadd to the end of %s" % (first, path),
            "INCLUDES += -I%s" % make_word(home.INCLUDE),
            "SHAREDLIBS += -L%s -lccsched -Wl,-rpath,%s" % (lib, lib),
        )


def android(engine):
    # type: (Engine) -> Iterator[str]
    for path in engine.builds(r"/Android\.mk$"):
        yield block(
            "Android.mk: check out ccsched as the engine's external/ccsched. In %s, add the first "
            "line before the first include $(BUILD_STATIC_LIBRARY), and the second at the end"
            % path,
            "LOCAL_STATIC_LIBRARIES += ccsched_static",
            "$(call import-module,external/ccsched)",
        )


def include_folder(engine, project, converted):
    # type: (Engine, str, bool) -> str
    if converted:
        return relative(os.path.join(engine.kit, "include"), os.path.dirname(project))
    return home.INCLUDE


def xcode_applications(path):
    # type: (str) -> list[str]
    """Returns the names of a project's targets that are programs."""
    targets = re.findall(r"(?s)isa = PBXNativeTarget;(.*?)\};", read_text(path))
    programs = [target for target in targets if "product-type.application" in target]
    return [name for text in programs for name in re.findall(r'\bname = "?([^";]+)', text)]


def xcode(engine, converted):
    # type: (Engine, bool) -> Iterator[str]
    """The engine is a static library there, so it is the game that links ours."""
    projects = [
        os.path.dirname(path)
        for path in engine.builds(r"/project\.pbxproj$")
        if engine.name + ".cpp in Sources" in read_text(path)
    ]
    games = [
        "the targets %s of %s" % (", ".join(xcode_applications(path)), os.path.dirname(path))
        for path in engine.find_in_game(r"/project\.pbxproj$")
        if xcode_applications(path)
    ]
    for project in projects:
        steps = [
            "in the engine's target, Header Search Paths: %s"
            % include_folder(engine, project, converted),
            "in %s, Link Binary With Libraries: libccsched.a"
            % (" and ".join(games) or "the game's target"),
        ]
        if converted:
            steps.append("in every target of both, Preprocessor Macros: CCSCHED_SWAP=1")
        yield block("Xcode: for %s, add" % project, *steps)


def visual_studio(engine, converted):
    # type: (Engine, bool) -> Iterator[str]
    # The projects for Windows 8.1 share one list of files, which is a .vcxitems.
    for path in engine.builds(r"\.(vcx?proj|vcxitems)$"):
        text = read_text(path)
        if re.search(r"(vcxitems|_wp8\.vcxproj)$", path) or "<AppContainerApplication>true" in text:
            yield block(
                "Visual Studio: %s is for the Windows Store, Windows 8.1 or Windows Phone" % path,
                "Rust has no ready-made library for those, so it needs the stock scheduler, which "
                + ("it keeps." if converted else "it keeps only with --convert."),
            )
            continue
        is_static = re.search('<ConfigurationType>StaticLibrary|ConfigurationType="4"', text)
        steps = [
            "Additional Include Directories: %s" % include_folder(engine, path, converted),
            "%sAdditional Dependencies: %s"
            % ("in the game's project, " if is_static else "", WINDOWS_LIBRARIES),
        ]
        if converted:
            steps.append(
                "in every project of the solution, Preprocessor Definitions: CCSCHED_SWAP=1"
            )
        yield block("Visual Studio: for %s, add" % path, *steps)


def after_swap(engine):
    # type: (Engine) -> list[str]
    """Returns the paragraphs to print when the build files have been left alone."""
    blocks = list(cmake(engine)) + list(make(engine)) + list(android(engine))
    blocks += list(xcode(engine, False)) + list(visual_studio(engine, False))
    general = "Compile %s.cpp with the include path %s, and link the library ccsched."
    return (blocks or [general % (engine.name, home.INCLUDE)]) + [
        "Then rebuild the engine and the game from clean, because the classes change size.\n"
        "With --convert, this command edits the CMake, make and Android.mk files itself.\n"
        "For the other steps on Android, Apple's systems and Windows, see %s."
        % os.path.join(home.PAPERS, "docs", "platforms.md")
    ]


def after_conversion(engine):
    # type: (Engine) -> list[str]
    blocks = list(xcode(engine, True)) + list(visual_studio(engine, True))
    lead = (
        "The projects below keep the stock scheduler. To convert one, add its platform with "
        "--target or --prebuilt, and link the library from %s."
        % os.path.join(engine.kit, "prebuilt")
    )
    return [lead] + blocks if blocks else []
