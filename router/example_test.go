package router_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ngarp/ngarp/router"
)

func Example() {
	r, err := router.OpenCapture("../testdata/dumps/isp") // On a router, call router.Open.
	if err != nil {
		log.Fatal(err)
	}
	callers, err := router.Keys("acct-1002", "100.64.1.12", "lagg0:200.10")
	if err != nil {
		log.Fatal(err)
	}
	snap, err := r.Read(context.Background(), router.Need{Selection: callers, Subscribers: true, Descriptions: true})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	for s := range snap.Subscribers() {
		fmt.Printf("%s %s %v\n", s.Interface.Description(), s.Interface.Name, s.Port.Circuit)
	}
	// Output:
	// acct-1002 ngeth1 lagg0:100.11
	// acct-1003 ngeth2 lagg0:100.12
	// acct-1006 ngeth5 lagg0:200.10
}
