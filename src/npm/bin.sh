# shellcheck shell=sh
# The first half of lib/bin.js, where it is a comment to Node. A config that git tracks names plain
# `mcpvisor`, so this may be in front of a server. A shell can become the binary, whereas Node
# before 22.15 must stay as its parent. The names are long so as to be none of the caller's.

# Prints the binary's path, having looked where Node would.
mcpvisor_find() {
    PATH=/usr/bin:/bin:${PATH-}
    case $(uname -sm) in
    'Linux x86_64') file=node_modules/@mcpvisor/linux-x64/bin/mcpvisor ;;
    'Linux aarch64') file=node_modules/@mcpvisor/linux-arm64/bin/mcpvisor ;;
    *) return 1 ;;
    esac
    folder=$(readlink -f -- "$0")
    while [ "$folder" != "${folder%/?*}" ]; do
        folder=${folder%/?*}
        if [ -x "$folder/$file" ]; then
            printf %s "$folder/$file"
            return
        fi
    done
    return 1
}

# Prints the variables that we were started with, as quoted words. It fails without GNU's env and
# sed, as with BusyBox, whose shell drops no variable.
mcpvisor_variables() {
    LC_ALL=C PATH=/usr/bin:/bin:${PATH-} /usr/bin/env -S 'sed -z' \
        -e '/^[^=]\+=/!d' -e "s/'/'\\\\''/g" -e "s/^/ '/" -e "s/\$/'/"
}

# mcpvisor_carry NAME=VALUE...: each gets a variable of its own, which env -S expands. As arguments
# of env, secrets would be there for other users to read.
mcpvisor_carry() {
    mcpvisor_count=0 mcpvisor_carried=
    for mcpvisor_entry; do
        mcpvisor_count=$((mcpvisor_count + 1))
        export "mcpvisor_$mcpvisor_count=$mcpvisor_entry"
        mcpvisor_carried="$mcpvisor_carried \${mcpvisor_$mcpvisor_count}"
    done
}

if mcpvisor_binary=$(mcpvisor_find); then
    set -- "$mcpvisor_binary" "$@"
else
    set -- node -- "$0" "$@"
fi

# A shell adds and resets some variables, and dash drops those with names like my-key. The kernel
# still has them as they were.
if { mcpvisor_words=$(mcpvisor_variables); } 2>/dev/null </proc/self/environ; then
    eval "mcpvisor_carry $mcpvisor_words"
    case $1 in
    *=*) set -- /usr/bin/nice -n 0 "$@" ;; # or env would take the path for a variable
    esac
    exec /usr/bin/env -S "-i -- $mcpvisor_carried" "$@"
fi
exec "$@"
