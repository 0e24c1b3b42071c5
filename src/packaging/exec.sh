# shellcheck shell=sh
# The names are long so as to be none of the caller's.

# Prints the variables that we were started with, as quoted words. It fails without GNU's env and
# sed, as with BusyBox, whose shell drops no variable.
mcpvisor_variables() {
    LC_ALL=C PATH=/usr/bin:/bin:${PATH-} /usr/bin/env -S 'sed -z' \
        -e '/^[^=]\+=/!d' -e "s/'/'\\\\''/g" -e "s/^/ '/" -e "s/\$/'/"
}

# mcpvisor_carry NAME=VALUE...: each gets a variable of its own, which env -S expands. As arguments
# of env, secrets would be there for other users to read.
mcpvisor_carry() {
    [ $# -le 1000 ] || return 1
    mcpvisor_count=0 mcpvisor_carried=
    for mcpvisor_entry; do
        mcpvisor_count=$((mcpvisor_count + 1))
        export "mcpvisor_$mcpvisor_count=$mcpvisor_entry"
        mcpvisor_carried="$mcpvisor_carried \${mcpvisor_$mcpvisor_count}"
    done
}

# mcpvisor_exec COMMAND...: a shell adds and resets some variables, and dash drops those with names
# like my-key. The kernel still has them as they were. Too many would not fit twice.
mcpvisor_exec() {
    if { mcpvisor_words=$(mcpvisor_variables); } 2>/dev/null </proc/self/environ &&
        [ ${#mcpvisor_words} -le 120000 ] && eval "mcpvisor_carry $mcpvisor_words"; then
        case $1 in
        *=*) set -- /usr/bin/nice -n 0 "$@" ;; # or env would take the path for a variable
        esac
        exec /usr/bin/env -S "-i -- $mcpvisor_carried" "$@"
    fi
    exec "$@"
}
