# shellcheck shell=bash
# Installs the tools that the checks need. Source it. Everything that is not a Debian package
# goes into one cache outside the checkout, so that a fresh clone does not fetch it again.

CCSCHED_CACHE=${CCSCHED_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ccsched}

die() {
    echo "error: $*" >&2
    exit 1
}

# Runs a download up to three times.
retry() {
    timeout 900 "$@" || timeout 900 "$@" || timeout 900 "$@"
}

# need_debian PACKAGE...
need_debian() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    command -v apt-get >/dev/null || die "this check needs Debian or Ubuntu, to install: $*"
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # Checks may run side by side, and apt does not wait for every one of its locks.
    mkdir -p "$CCSCHED_CACHE"
    apt=(flock "$CCSCHED_CACHE/apt.lock" "${apt[@]}")
    echo "installing ${missing[*]}" >&2
    retry "${apt[@]}" update >&2 || echo "going on with the old package lists" >&2
    retry "${apt[@]}" -o DPkg::Lock::Timeout=600 install -y --no-install-recommends \
        "${missing[@]}" >/dev/null || die "could not install ${missing[*]}"
}

# need_conda FOLDER PACKAGE[=VERSION]...: installs from conda-forge into $CCSCHED_CACHE/FOLDER.
need_conda() {
    local prefix=$CCSCHED_CACHE/$1 package missing=() verb=create
    shift
    for package; do
        grep -qsxF "$package" "$prefix/installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    command -v micromamba >/dev/null || die "install micromamba, which fetches: ${missing[*]}"
    if [[ -f $prefix/installed ]]; then verb=install; else rm -rf "$prefix"; fi
    echo "installing ${missing[*]}" >&2
    retry micromamba "$verb" -qy -p "$prefix" -c conda-forge "${missing[@]}" >&2 ||
        die "could not install ${missing[*]}"
    printf '%s\n' "${missing[@]}" >>"$prefix/installed"
}

# need_pypi FOLDER PIP_ARGUMENT...: installs wheels from PyPI into $CCSCHED_CACHE/FOLDER.
need_pypi() {
    local prefix=$CCSCHED_CACHE/$1
    shift
    if grep -qsxF -- "$*" "$prefix/installed"; then return; fi
    python3 -m pip --version >/dev/null 2>&1 || need_debian python3-pip
    rm -rf "$prefix"
    echo "installing $*" >&2
    PIP_ROOT_USER_ACTION=ignore retry python3 -m pip install --quiet --disable-pip-version-check \
        --only-binary :all: --target "$prefix" "$@" >&2 || die "could not install $*"
    echo "$*" >"$prefix/installed"
}

# need_cargo PROGRAM VERSION: installs from crates.io into $CCSCHED_CACHE/cargo, and puts it on the
# PATH. These programs only start others, so they are not worth optimising.
need_cargo() {
    local prefix=$CCSCHED_CACHE/cargo
    export PATH=$prefix/bin:$PATH
    if grep -qsF "\"$1 $2 " "$prefix/.crates.toml"; then return; fi
    echo "installing $1 $2" >&2
    retry env -u CARGO_TARGET_DIR cargo install --quiet --locked --debug --root "$prefix" "$1@$2" ||
        die "could not install $1"
}

# run_each FUNCTION NAME...: calls FUNCTION with each name in a subshell that stops at its first
# error, and fails at the end if any did. Bash would ignore `set -e` in a call under `if` or `||`.
run_each() {
    local name started status failed=()
    for name in "${@:2}"; do
        started=$SECONDS
        set +e
        (
            set -e
            "$1" "$name"
        )
        status=$?
        set -e
        if ((status)); then
            failed+=("$name")
            echo "FAILED   $name"
        else
            echo "passed   $name ($((SECONDS - started)) s)"
        fi
    done
    echo "$(($# - 1 - ${#failed[@]})) passed, ${#failed[@]} failed"
    ((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
}
