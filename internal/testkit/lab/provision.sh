#!/bin/sh
# Sets up COUNT subscribers on a new epair0a with the stock tools, in the fewest processes that they allow.
# With "csv" after COUNT, it prints the same subscribers as a file for ngarp apply.
# All have a shaper and a host route. Every fourth has a static entry, and every tenth a routed prefix.
count=$1 gateway=100.64.0.1/32

for_all() {
	n=-1
	while [ $((n += 1)) -lt "$count" ]; do
		outer=$((n / 1000 + 101)) inner=$((n % 1000 + 2)) megabits=$((n % 5 + 1))0
		ip=100.64.$((n / 250 + 1)).$((n % 250 + 1)) mac= prefix=
		[ $((n % 4)) = 0 ] && mac=02:5b:00:00:$((n / 360 + 10)):$((n / 4 % 90 + 10))
		[ $((n % 10)) = 0 ] && prefix=198.18.$((n / 320)).$((n % 320 * 8 / 10))/29
		"$1"
	done
}

print_row() { echo "epair0a:$outer.$inner,acct-$n,$gateway,$ip,$mac,$prefix,5M,${megabits}M"; }

print_nodes() {
	policy='cbs=128000 ebs=128000 mode=2 greenAction=1 yellowAction=1 redAction=2'
	vlan=epair0a:lower.v$outer
	if [ $inner = 2 ]; then
		echo "mkpeer epair0a:lower vlan v$outer downstream"
		echo "msg epair0a:lower addfilter { vid=$outer hook=\"v$outer\" }"
	fi
	echo "mkpeer $vlan car v$inner lower"
	echo "msg $vlan.v$inner setconf { upstream={ cir=5000000 $policy } downstream={ cir=${megabits}000000 $policy } }"
	echo "mkpeer $vlan.v$inner eiface upper ether"
	echo "msg $vlan addfilter { vid=$inner hook=\"v$inner\" }"
}

add_prefix() { route -q add "$prefix" $ip -ifp ngeth$n; }

configure() {
	ifconfig ngeth$n ether "$trunk_mac"
	ifconfig ngeth$n inet $gateway description acct-$n up
	route -q add -host $ip -iface ngeth$n
	if [ "$mac" ]; then arp -s $ip "$mac"; fi
	# Now and then the kernel does not yet find the next hop by the route that was just added.
	if [ "$prefix" ]; then add_prefix || { sleep 1; add_prefix; }; fi
}

if [ "$2" = csv ]; then
	echo circuit,description,gateway,ip,mac,routes,limit_in,limit_out
	for_all print_row
else
	ifconfig epair0 create mtu 1600 up >/dev/null
	trunk_mac=$(ifconfig epair0a | awk '$1 == "ether" { print $2 }')
	{
		echo 'mkpeer epair0a: vlan lower downstream'
		echo 'connect epair0a: epair0a:lower upper nomatch'
		echo 'msg epair0a: setautosrc 0'
		for_all print_nodes
	} | ngctl -f -
	for_all configure
fi
