// Package livetest tests the ngarp program on a running FreeBSD kernel, against
// the stock tools. The tests run only as root with NGARP_LIVE naming the program.
package livetest
