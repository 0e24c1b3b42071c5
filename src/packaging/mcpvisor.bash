# shellcheck shell=bash
# Bash completion for mcpvisor. The binary makes the offers, already quoted. They must never go
# through compgen -W or eval, which would run what is in a server's name.
_mcpvisor() {
    local kind
    {
        read -r kind
        mapfile -t COMPREPLY
    } < <("${1/#\~\//$HOME/}" __complete "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
    case $kind in
    files) compopt -o default ;;
    programs)
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
        ;;
    esac
}

complete -F _mcpvisor mcpvisor
