#compdef mcpvisor
# Zsh completion for mcpvisor. The binary makes the offers, and compadd quotes them.

local line program=${${(Q)words[1]}/#\~\//$HOME/}
local -a answer offers
answer=("${(@f)$($program __complete "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")

case $answer[1] in
files)
    compset -P 1 '--*='
    _files
    ;;
programs)
    compset -P 1 '--*='
    _command_names -e
    ;;
*)
    for line in "${(@)answer[2,-1]}"; do
        # _describe takes "WORD:DESCRIPTION", with backslashes as escapes.
        line=${${line//\\/\\\\}//:/\\:}
        offers+=("${${line%$'\t'}/$'\t'/:}")
    done
    _describe mcpvisor offers
    ;;
esac
