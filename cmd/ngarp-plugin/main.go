// Command ngarp-plugin is ngarp as a WASI module that a host calls into. Build it with
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared ./cmd/ngarp-plugin
package main

// main never runs: a host calls _initialize, and then the exports.
func main() {}
