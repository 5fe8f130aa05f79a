package fuzz

import (
	"reflect"
	"testing"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// callWithZeros calls a function with the zero value of each argument, and then
// with a pointer to a zero value wherever it takes a pointer. It also runs any
// iterator that the function returns.
func callWithZeros(t *testing.T, name string, function reflect.Value) {
	for _, pointToZero := range []bool{false, true} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("it panics: %v", cause)
				}
			}()
			var args []reflect.Value
			for kind := range function.Type().Ins() {
				if pointToZero && kind.Kind() == reflect.Pointer {
					args = append(args, reflect.New(kind.Elem()))
				} else {
					args = append(args, reflect.Zero(kind))
				}
			}
			call := function.Call
			if function.Type().IsVariadic() {
				call = function.CallSlice
			}
			for _, result := range call(args) {
				if result.Kind() == reflect.Func && result.Type().CanSeq() {
					for range result.Seq() {
						continue
					}
				}
			}
		})
	}
}

func TestNothingExportedPanicsOnZeroArguments(t *testing.T) {
	for _, function := range []any{
		join.NewInterfaces, join.EachNeighbor, join.ParseState, join.ParseCircuitPattern, join.CompareCircuits, join.CompareNames[string],
		ngbridge.New, ngbridge.LikelyName, ngbridge.ParseHeader, ngbridge.Records,
		ngbridge.MayBeEiface, //nolint:staticcheck // A deprecated function must keep working too.
		router.OpenCapture, router.FromSource, join.SieveInterfaces, join.KnownFIB, ngbridge.KnownTypes,
		parse.Detect, parse.NewScanner, parse.NewNetlinkScanner, parse.DecodeIfMIB, parse.DecodeLinkAddress,
	} {
		callWithZeros(t, reflect.TypeOf(function).String(), reflect.ValueOf(function))
	}
	var replay ngbridge.Replay
	must(t, replay.AddRecording(smallRouter()["netgraph.bin"]))
	for _, receiver := range []any{
		new(join.Clock), new(join.Filter), new(join.Patterns), new(join.CircuitPattern), new(join.Host), new(join.Interface), new(join.Interfaces),
		new(join.Row), new(join.Table), new(join.Targets), &join.Table{Rows: []join.Row{{Interface: new(join.Interface)}}},
		new(ngbridge.Graph), ngbridge.New(&replay, nil), ngbridge.New(&replay, join.Host{}), new(ngbridge.Node), new(ngbridge.Port),
		new(ngbridge.Record), new(ngbridge.Recorder), new(ngbridge.Replay), new(ngbridge.Address), new(ngbridge.Header), new(ngbridge.Circuit),
		new(router.Router), new(router.Snapshot), new(router.Need), new(part.Gaps), new(part.Set), new(part.Extent),
		new(router.Subscriber), &router.Subscriber{Interface: new(join.Interface), Port: new(ngbridge.Port)}, new(router.Status),
		&router.Subscriber{Entries: make([]join.Row, 1)}, new(join.Lifetime), new(join.State),
		new(ngbridge.ID), new(ngbridge.NodeType), new(ngbridge.Step), new(ngbridge.Transport), new(ngbridge.Question),
		new(parse.Scanner), new(parse.NetlinkScanner), new(parse.Error), new(parse.Interface), new(parse.MAC), new(parse.ABI), new(parse.Kind),
		new(parse.Type), new(parse.NetlinkType), new(parse.RouteFlags), new(parse.InterfaceFlags),
	} {
		for method, bound := range reflect.ValueOf(receiver).Methods() {
			callWithZeros(t, reflect.TypeOf(receiver).String()+"."+method.Name, bound)
		}
	}
}
