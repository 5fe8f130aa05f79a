# Commands and options are read from ngarp's own help, so they cannot fall behind.

# __ngarp_commands prints the commands that can follow those in its arguments.
function __ngarp_commands
    ngarp $argv --help | sed -n '/^COMMANDS:/,/^$/s/^   \([a-z][a-z0-9-]*\).*/\1/p'
end

function __ngarp_choices
    # Only words that the help lists as commands are ever passed back to ngarp.
    set -l command
    set -l choices (__ngarp_commands)
    for word in (commandline -opc)[2..]
        if test "$word" != help; and contains -- $word $choices
            set -a command $word
            set choices (__ngarp_commands $command)
        end
    end
    string join \n -- $choices
    ngarp $command --help | sed -n 's/^   \(--[a-z0-9-]*\).*/\1/p'
end
complete -c ngarp -a '(__ngarp_choices)'
complete -c ngarp -n 'not __fish_seen_subcommand_from nodes watch' -s o -l output -x -a 'table json jsonl csv'
complete -c ngarp -n '__fish_seen_subcommand_from nodes' -s o -l output -x -a 'table json jsonl csv dot'
complete -c ngarp -n '__fish_seen_subcommand_from watch' -s o -l output -x -a 'table jsonl csv'
complete -c ngarp -n '__fish_seen_subcommand_from show' -l status -x -a 'trunk-down down standby blocked unplugged no-route wrong-mac wrong-address never-heard no-answer active no-entry unknown'
complete -c ngarp -n '__fish_seen_subcommand_from list diff watch' -l state -x -a 'unknown local static incomplete reachable stale delay probe expired peer'
complete -c ngarp -n '__fish_seen_subcommand_from top' -l by -x -a 'subscriber tag trunk'
complete -c ngarp -n '__fish_seen_subcommand_from diff' -l by -x -a 'entry subscriber'
complete -c ngarp -n '__fish_seen_subcommand_from check' -l skip -x -a '(ngarp check --help | string replace -rf "^     ([a-z-]+)\$" "\$1")'
complete -c ngarp -l abi -x -a 'auto lp64 ilp32'
