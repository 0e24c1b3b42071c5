# shellcheck shell=sh
# With packaging/exec.sh, the first half of lib/bin.js, where it is a comment to Node. A config
# that git tracks names plain `mcpvisor`, so this may be in front of a server. A shell can become the
# binary, whereas Node before 22.15 must stay as its parent.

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

if mcpvisor_binary=$(mcpvisor_find); then
    set -- "$mcpvisor_binary" "$@"
else
    set -- node -- "$0" "$@"
fi
mcpvisor_exec "$@"
