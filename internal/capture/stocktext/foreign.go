package stocktext

// Foreign names the command that printed a text which this package does not read,
// and says what to save instead. It returns nothing if it cannot tell.
func Foreign(text []byte) string {
	const onFreeBSD = "; ngarp reads only FreeBSD's, so save the output of arp -an, ndp -an or ifconfig -a on the FreeBSD router"
	lines := lineReader{text: text}
	lines.seek(0, 1)
	for ; !lines.done(); lines.skip(1) {
		text := lines.ahead[0].text
		first, rest := firstWord(text)
		_, isIPv4 := parseIPv4(first)
		_, isIPv6 := parseIPv6(first)
		switch {
		case startsWith(text, "graph netgraph {", "digraph netgraph {"):
			return "this is the output of ngctl dot, which is only a drawing; save the output of ngctl list -l instead"
		case startsWith(text, "Routing tables"):
			return "this is the output of netstat -r, which is not read; for routes, run ngarp capture on the router"
		case startsWith(text, "<arp", "<ndp"):
			return "this is the XML of libxo; save the output of arp -an or ndp -an, plain or with --libxo json"
		case (isIPv4 || isIPv6) && startsWith(rest, "dev ", "lladdr "), startsWith(text, `[{"dst":`):
			return "this is the output of Linux's ip neigh" + onFreeBSD
		case has(text, "[ether] on "), has(text, " at <incomplete> on "), has(text, "HWtype") && has(text, "HWaddress"), has(text, "HW type"):
			return "this is the output of Linux's arp" + onFreeBSD
		case has(text, "> mtu ") && has(text, " qdisc "), has(text, "Link encap:"), has(text, ": flags=") && has(text, ">  mtu "):
			return "this is the output of Linux's ip or ifconfig" + onFreeBSD
		case has(text, " ifscope "), has(text, "Flgs") && has(text, "Prbs"):
			return "this is the output of macOS's arp or ndp" + onFreeBSD
		case string(first) == "Host" && has(text, "Ethernet Address"):
			return "this is the output of OpenBSD's arp" + onFreeBSD
		case has(text, ") at ") && has(text, " on ") && endsAsNDP(text):
			return "this is the output of NetBSD's arp" + onFreeBSD
		case has(text, ": flags=") && has(text, " mtu ") && !has(text, " metric "):
			return "this is the output of another BSD's ifconfig" + onFreeBSD
		}
	}
	return ""
}

// endsAsNDP reports whether a line ends with a time and a state, as NetBSD's arp prints them.
func endsAsNDP(text []byte) bool {
	rest, state := lastWord(text)
	_, expiry := lastWord(rest)
	_, isState := ndpStates[string(state)]
	return isState && isNDPLifetime(expiry)
}
