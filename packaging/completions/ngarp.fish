# Commands and options are read from ngarp's own help, so they cannot fall behind.
function __ngarp_choices
    set -l command (commandline -opc | string match -r '^(?:list|nodes|capture|inspect|diff|check|watch|iface|show|set|create|destroy|batch|arp|ndp)$')
    ngarp $command --help | sed -n -e 's/^   \(--[a-z0-9-]*\).*/\1/p' -e '/^COMMANDS:/,/^$/s/^   \([a-z]*\).*/\1/p'
end
complete -c ngarp -a '(__ngarp_choices)'
complete -c ngarp -s o -l output -x -a 'table json jsonl csv'
