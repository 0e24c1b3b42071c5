# shellcheck shell=bash
# Part of ./dev: earlier releases, built from the history.

# pack_release COMMIT SCRIPT: what that commit's own src/SCRIPT makes, in build/releases/COMMIT/.
pack_release() {
    local out=$PWD/build/releases/$1
    local tree=$out.tree
    [[ ! -d $out ]] || return 0
    git cat-file -e "$1^{commit}" 2>/dev/null ||
        die "this needs commit $1; in a shallow clone, run git fetch --unshallow"
    say "Building the release of commit $1"
    # A build that was interrupted goes on from where it was.
    if [[ ! -e $tree/build/build.ninja ]]; then
        rm -rf "$tree"
        mkdir -p "$tree"
        git archive "$1" | tar --extract --directory "$tree"
        ln -s "$PWD/tests/interop/node_modules" "$tree/tests/interop/node_modules"
        meson setup "$tree/build" "$tree" -Doptimization=0 # which compiles much sooner
    fi
    ninja -C "$tree/build"
    "$tree/src/$2" "$tree/build" "$tree/dist"
    mv "$tree/dist" "$out"
    rm -rf "$tree"
}
