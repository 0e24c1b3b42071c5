# Fish completion for mcpvisor. The binary makes the offers, and fish quotes them.

function __mcpvisor_ask
    set -l program (commandline --tokenize --current-process)[1]
    set program (string replace --regex '^~/' ~/ -- $program)
    set -l line (commandline --cut-at-cursor --current-process | string collect)
    command --query $program; and command $program __complete "$line" 2>/dev/null
end

function __mcpvisor_offers
    set -l answer (__mcpvisor_ask)
    set -l token (commandline --cut-at-cursor --current-token)
    switch "$answer[1]"
        case files
            # What fish offers for a command that it doesn't know.
            complete --do-complete "__mcpvisor_files $token"
        case programs
            complete --do-complete "$token"
        case words
            string join \n -- $answer[2..]
    end
end

complete --command mcpvisor --no-files --arguments '(__mcpvisor_offers)'
