# Commands and options are read from ngarp's own help, so they cannot fall behind.
_ngarp() {
	local current=${COMP_WORDS[COMP_CWORD]} command=() word choices
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		case $word in
		list | nodes | capture | inspect | diff | check | watch | iface | show | set | create | destroy | batch | arp | ndp) command+=("$word") ;;
		esac
	done
	case ${COMP_WORDS[COMP_CWORD - 1]}:$current in
	-o:* | --output:*) choices='table json jsonl csv' ;;
	--from:*) ;;
	*:-*) choices=$(ngarp "${command[@]}" --help | sed -n 's/^   \(--[a-z0-9-]*\).*/\1/p') ;;
	*) choices=$(ngarp "${command[@]}" --help | sed -n '/^COMMANDS:/,/^$/s/^   \([a-z]*\).*/\1/p') ;;
	esac
	COMPREPLY=($(compgen -W "$choices" -- "$current"))
}
complete -o default -F _ngarp ngarp
