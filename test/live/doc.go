// Package livetest tests the ngarp program on a running FreeBSD kernel, against
// the stock tools. The tests run only as root with NGARP_LIVE naming the program.
//
// Two tests build a whole router from a script in testdata, with hosts in jails, and leave it
// standing. They run only if -build names that script, each on a machine that has just booted:
//
//	live.test -test.v -test.run Drill -build isp
//	live.test -test.v -test.run CARPPair -build carp
//
// The kernel needs VIMAGE, carp, if_bridge, if_lagg and two FIBs. With -shift, from 1 to 9,
// the router has other tags, addresses and accounts.
package livetest
