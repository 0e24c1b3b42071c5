# shellcheck shell=sh
# shellcheck disable=SC2154
# The body of the hook's script, after packaging/exec.sh and the setting of mcpvisor_program.
mcpvisor_says=other
if [ -z "${CLAUDE_CODE_CHILD_SESSION-}" ]; then
    mcpvisor_says=$("$mcpvisor_program" __hook "$0" "$1" 2>/dev/null) || mcpvisor_says=
fi
case $mcpvisor_says:$1 in
exec*) # a server
    eval "mcpvisor_$mcpvisor_says $1" ;;
*'pwd -P >|'*) # the Bash tool, for which it is quicker to see first whether any variable is at risk
    LC_ALL=C PATH=/usr/bin:/bin grep -qzE '^([^=]*[^A-Za-z0-9_=]|(IFS|PS1|SHELLOPTS)=)' \
        /proc/$$/environ 2>/dev/null || exec "${SHELL:-bash}" -c "$1"
    mcpvisor_exec "${SHELL:-bash}" -c "$1" ;;
other:*) # a hook or the status line, which has been through this shell already
    exec /bin/sh -c "$1" ;;
esac
# It may be a server, in front of which bash doesn't stay, as dash would.
[ ! -x /bin/bash ] || mcpvisor_exec /bin/bash --norc -p -c "$1"
exec /bin/sh -c "$1"
