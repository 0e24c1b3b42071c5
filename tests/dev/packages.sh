# shellcheck shell=bash
# Part of ./dev: installing what a command needs.

readonly oldest_node=18.19
packages=()

want_build_tools() {
    packages+=(g++ meson ninja-build pkg-config libuv1-dev nlohmann-json3-dev libfmt-dev
        libtomlplusplus-dev libutfcpp-dev libxxhash-dev doctest-dev scdoc
        libedit-dev libbsd-dev libmd-dev libncurses-dev)
    # Debian 12's default Boost is too old, and later releases have no libboost1.81-dev.
    if grep --quiet --no-messages '^VERSION_CODENAME=bookworm' /etc/os-release; then
        packages+=(libboost1.81-dev)
    else
        packages+=(libboost-dev)
    fi
}

# llvm has the symbolizer that names the frames of a report.
want_sanitizers() {
    packages+=(clang-22 libclang-rt-22-dev llvm-22)
}

have_node() {
    command -v node >/dev/null && command -v npm >/dev/null &&
        at_least "v$oldest_node" "$(node --version)"
}

want_node() {
    have_node || packages+=(nodejs npm)
}

is_installed() {
    dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes "$@"
}

# One ./dev at a time, as apt doesn't wait for another's update.
install_packages() {
    if [[ $OSTYPE == darwin* ]]; then
        install_with_homebrew
        return
    fi
    flock 9
    if [[ ! -e /etc/debian_version ]]; then
        say "This needs your distribution's equivalents of: ${packages[*]}"
        return
    fi
    local package missing=()
    for package in "${packages[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]})); then
        say "Installing ${missing[*]}"
        apt_get update
        apt_get install --no-install-recommends "${missing[@]}"
    fi
} 9<dev

# private_apt ARCHITECTURE ARGUMENT...: an apt-get that knows only that one, has nothing installed,
# and leaves the system's state alone.
private_apt() {
    local state=$PWD/build-cross/apt-$1
    local options=(--quiet=2 -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o APT::Install-Recommends=false -o APT::Sandbox::User=root)
    if [[ ! -e $state/status ]]; then
        mkdir -p "$state"/{lists,archives}/partial
        : >"$state/status"
        apt-get "${options[@]}" update || rm "$state/status"
    fi
    (cd "$state/archives" && apt-get "${options[@]}" "${@:2}")
}

# unpack_debian ARCHITECTURE FOLDER ARGUMENT...: the packages that apt-get fetches for those arguments.
unpack_debian() {
    local deb archives=build-cross/apt-$1/archives
    [[ $(cat "$2/dev-packages" 2>/dev/null) != "${*:3}" ]] || return 0
    say "Unpacking ${*:3} in $2"
    rm -rf "$2" "$archives"/*.deb
    mkdir -p "$2"
    private_apt "$1" "${@:3}"
    for deb in "$archives"/*.deb; do
        dpkg-deb --extract "$deb" "$2"
    done
    echo "${*:3}" >"$2/dev-packages"
}

# unpack_kernel ARCHITECTURE FOLDER METAPACKAGE
unpack_kernel() {
    unpack_debian "$1" "$2" download "$(private_apt "$1" --quiet=0 --simulate install "$3" |
        awk '$1 == "Inst" && $2 ~ /^linux-image-[0-9]/ { print $2 }')"
}

# install_node_modules FOLDER
install_node_modules() {
    have_node || die "this needs Node.js $oldest_node or later, and npm, on PATH"
    if [[ ! $1/node_modules/.package-lock.json -nt $1/package-lock.json ]]; then
        say "Installing $1/node_modules"
        npm ci --prefix "$1" --include dev --ignore-scripts --no-audit --no-fund
    fi
}

# install_conda FOLDER PACKAGE...: from conda-forge, into a folder of their own.
install_conda() {
    [[ $(cat "$1/dev-packages" 2>/dev/null) != "${*:2}" ]] || return 0
    command -v micromamba >/dev/null || die "this needs micromamba on PATH, to fetch ${*:2}"
    say "Installing ${*:2} in $1"
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
    echo "${*:2}" >"$1/dev-packages"
}

use_node_22() {
    if ! at_least v22 "$(node --version 2>/dev/null)"; then
        install_conda "$PWD/build/node22" nodejs=22
        PATH=$PWD/build/node22/bin:$PATH
    fi
}

# unpack_promtool FOLDER: Debian 12 has it only in prometheus, which would install a service.
unpack_promtool() (
    [[ -e /etc/debian_version ]] || die "this needs Prometheus's promtool on PATH"
    say "Unpacking promtool in $1"
    cd "$1" || exit
    apt_get update
    apt-get download promtool 2>/dev/null || apt-get download prometheus
    dpkg-deb --fsys-tarfile prom*.deb | tar --extract ./usr/bin/promtool
    rm prom*.deb
)
