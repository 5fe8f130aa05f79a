package parse_test

import (
	"reflect"
	"testing"

	"github.com/ngarp/ngarp/parse"
)

// callWithZeros calls a function with the zero value of each of its arguments.
func callWithZeros(t *testing.T, name string, function reflect.Value) {
	t.Helper()
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%s panics: %v", name, cause)
		}
	}()
	var arguments []reflect.Value
	for argument := range function.Type().Ins() {
		arguments = append(arguments, reflect.Zero(argument))
	}
	function.Call(arguments)
}

func TestNothingPanicsOnZeroOrNil(t *testing.T) {
	for name, function := range map[string]any{
		"Detect": parse.Detect, "NewScanner": parse.NewScanner, "NewNetlinkScanner": parse.NewNetlinkScanner,
		"DecodeIfMIB": parse.DecodeIfMIB, "DecodeLinkAddress": parse.DecodeLinkAddress,
	} {
		callWithZeros(t, name, reflect.ValueOf(function))
	}
	for _, receiver := range []any{
		new(parse.Scanner), new(parse.NetlinkScanner), new(parse.Interface), new(parse.Error),
		(*parse.Scanner)(nil), (*parse.NetlinkScanner)(nil), (*parse.Interface)(nil), (*parse.Error)(nil),
		parse.Auto, parse.KindUnknown, parse.Type(0), parse.NetlinkType(0), parse.RouteFlags(0), parse.InterfaceFlags(0), parse.MAC(nil),
	} {
		value := reflect.ValueOf(receiver)
		for i := range value.NumMethod() {
			callWithZeros(t, value.Type().String()+"."+value.Type().Method(i).Name, value.Method(i))
		}
	}
}

func TestANilScannerIsEmpty(t *testing.T) {
	var routing *parse.Scanner
	var netlink *parse.NetlinkScanner
	if routing.Next() || routing.Err() != nil || netlink.Next() || netlink.Err() != nil {
		t.Errorf("a nil scanner has a message or a fault: %v, %v", routing.Err(), netlink.Err())
	}
}
