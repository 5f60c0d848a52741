"""Gets the static library for each platform: from cargo, or from a prebuilt copy of ccsched."""

from __future__ import print_function

import os
import re
import shutil
import subprocess
import sys
import tempfile

from swapper import home
from swapper.files import Refusal, digest, glob_under, read_bytes, read_text


def library_name(target):
    # type: (str) -> str
    return "ccsched.lib" if target.endswith("msvc") else "libccsched.a"


def has_our_interface(folder):
    # type: (str) -> bool
    """Tells whether the include/ccsched.h in a folder is the same as ours."""
    path = os.path.join(folder, "include", "ccsched.h")
    ours = read_bytes(os.path.join(home.INCLUDE, "ccsched.h"))
    return os.path.isfile(path) and digest(read_bytes(path)) == digest(ours)


def prebuilt(prefix):
    # type: (str) -> tuple[str, bytes]
    """Returns the Rust target and the library of an installed or unpacked copy."""
    for folders in ("lib*",), ("lib*", "*"):
        for path in glob_under(prefix, *folders + ("pkgconfig", "ccsched.pc")):
            target = re.search(r"(?m)^rust_target=([\w.-]+)$", read_text(path))
            if not target or not has_our_interface(prefix):
                raise Refusal("%s holds another version of ccsched than this one." % prefix)
            folder = os.path.dirname(os.path.dirname(path))
            check_served(target.group(1))
            return target.group(1), read_bytes(os.path.join(folder, library_name(target.group(1))))
    raise Refusal("%s is not an unpacked archive of ccsched: it has no ccsched.pc." % prefix)


def check_served(target):
    # type: (str) -> None
    if not re.match(r"\w+(-[\w.]+)+$", target):
        raise Refusal("%s is not a Rust target, as aarch64-linux-android is." % target)
    if "emscripten" in target:
        raise Refusal(
            "Web builds keep the stock scheduler: Rust's library for Emscripten cannot be linked "
            "with -pthread, nor without -fwasm-exceptions."
        )


def host_target():
    # type: () -> str | None
    """Returns this machine's Rust target, or None if libraries cannot be built here."""
    if not home.IS_CHECKOUT:
        return None
    try:
        about = subprocess.check_output(["rustc", "-vV"], universal_newlines=True)
    except (EnvironmentError, subprocess.CalledProcessError):
        return None
    return about.split("host: ")[1].split()[0]


def build(target):
    # type: (str) -> bytes
    print("Building the library for %s." % target)
    sys.stdout.flush()
    out = os.path.abspath(os.environ.get("CARGO_TARGET_DIR") or os.path.join(home.ROOT, "target"))
    cargo = "cargo rustc --quiet --lib --release --locked --no-default-features --crate-type"
    command = cargo.split() + ["staticlib", "--target", target, "--target-dir", out]
    if subprocess.call(command + ["--", "-Cforce-frame-pointers=yes"], cwd=home.ROOT):
        raise Refusal("cargo failed. If it lacks the target, run: rustup target add " + target)
    library = os.path.join(out, target, "release", library_name(target))
    if "linux" not in target or target != host_target():
        return read_bytes(library)
    scratch = tempfile.mkdtemp()
    try:
        hidden = os.path.join(scratch, "libccsched.a")
        script = os.path.join(home.ROOT, "tools", "packaging", "hide-symbols")
        if subprocess.call(["sh", script, library, hidden, "cc"]):
            raise Refusal("%s failed." % script)
        return read_bytes(hidden)
    finally:
        shutil.rmtree(scratch)


def libraries_in(kit):
    # type: (str) -> dict[str, str]
    """Maps each converted platform to the path of its library."""
    top = os.path.join(kit, "prebuilt")
    targets = os.listdir(top) if os.path.isdir(top) else []
    paths = {target: os.path.join(top, target, library_name(target)) for target in targets}
    return {target: path for target, path in paths.items() if os.path.isfile(path)}


def gather(kit, this_machine, targets, prefixes):
    # type: (str, bool, list[str], list[str]) -> dict[str, bytes]
    """Returns a library for each platform that is asked for, or that the kit has already."""
    libraries = {}
    present = libraries_in(kit)
    if not home.IS_CHECKOUT:
        target, library = prebuilt(home.ROOT)
        if this_machine or target in targets or target in present:
            libraries[target] = library
    libraries.update(prebuilt(os.path.abspath(prefix)) for prefix in prefixes)
    for target in targets:
        check_served(target)
    host = host_target() if this_machine else None
    wanted = set(targets + ([host] if host else []))
    for target in sorted(wanted.union(present).difference(libraries)):
        if target not in wanted and has_our_interface(kit):
            print("The library for %s is kept. --target would build it again." % target)
            libraries[target] = read_bytes(present[target])
        elif host or host_target():
            libraries[target] = build(target)
        else:
            raise Refusal(
                "This needs a new library for %s. Add --prebuilt and the unpacked archive for that "
                "platform, or run the command from a checkout of ccsched, with Rust." % target
            )
    if this_machine and not libraries:
        raise Refusal(
            "The library is built by Rust, which was not found. Install it from https://rustup.rs, "
            "or add --prebuilt and the unpacked archive of ccsched for your platform."
        )
    return libraries
