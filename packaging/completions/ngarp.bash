# Commands and options are read from ngarp's own help, so they cannot fall behind.

# _ngarp_commands prints the commands that can follow those in its arguments.
_ngarp_commands() {
	ngarp "$@" --help | sed -n '/^COMMANDS:/,/^$/s/^   \([a-z][a-z0-9-]*\).*/\1/p'
}

_ngarp() {
	local current=${COMP_WORDS[COMP_CWORD]} command=() word choices
	# Only words that the help lists as commands are ever passed back to ngarp.
	choices=$(_ngarp_commands)
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		if [[ -n $word && $word != help && $'\n'$choices$'\n' == *$'\n'"$word"$'\n'* ]]; then
			command+=("$word")
			choices=$(_ngarp_commands "${command[@]}")
		fi
	done
	case ${command[0]}:${COMP_WORDS[COMP_CWORD - 1]}:$current in
	nodes:-o:* | nodes:--output:*) choices='table json jsonl csv dot' ;;
	watch:-o:* | watch:--output:*) choices='table jsonl csv' ;;
	*:-o:* | *:--output:*) choices='table json jsonl csv' ;;
	*:--status:*) choices='trunk-down down standby blocked unplugged no-route wrong-mac wrong-address never-heard no-answer active no-entry unknown' ;;
	*:--state:*) choices='unknown local static incomplete reachable stale delay probe expired peer' ;;
	top:--by:*) choices='subscriber tag trunk' ;;
	diff:--by:*) choices='entry subscriber' ;;
	*:--abi:*) choices='auto lp64 ilp32' ;;
	check:--skip:*) choices=$(ngarp check --help | sed -n 's/^     \([a-z-]*\)$/\1/p') ;;
	*:--from:*) choices= ;;
	*:*:-*) choices=$(ngarp "${command[@]}" --help | sed -n 's/^   \(--[a-z0-9-]*\).*/\1/p') ;;
	esac
	COMPREPLY=($(compgen -W "$choices" -- "$current"))
}
complete -o default -F _ngarp ngarp
