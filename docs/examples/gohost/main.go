// Command gohost asks the ngarp plugin about a capture, in a sandbox with no files.
//
//	go run ./docs/examples/gohost ngarp-plugin.wasm router.tgz '{"command": "check"}'
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: gohost PLUGIN CAPTURE REQUEST")
	}
	ctx := context.Background()
	// Compiling the plugin takes seconds. WASM_CACHE can name a folder that keeps the result.
	options := wazero.NewRuntimeConfig()
	if folder := os.Getenv("WASM_CACHE"); folder != "" {
		options = options.WithCompilationCache(must(wazero.NewCompilationCacheWithDir(folder)))
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, options)
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	config := wazero.NewModuleConfig().WithStartFunctions("_initialize")
	plugin := must(runtime.InstantiateWithConfig(ctx, must(os.ReadFile(os.Args[1])), config))

	// call copies data into the plugin, passes it after args, and returns the reply.
	call := func(name string, data []byte, args ...uint64) string {
		pointer := must(plugin.ExportedFunction("ngarp_alloc").Call(ctx, uint64(len(data))))[0]
		if pointer == 0 || !plugin.Memory().Write(uint32(pointer), data) {
			log.Fatal("the input is too large")
		}
		reply := must(plugin.ExportedFunction(name).Call(ctx, append(args, pointer, uint64(len(data)))...))[0]
		view, _ := plugin.Memory().Read(uint32(reply>>32), uint32(reply))
		text := string(view) // a copy: the view is valid only until the next call
		must(plugin.ExportedFunction("ngarp_free").Call(ctx, pointer))
		return text
	}
	fmt.Fprintln(os.Stderr, call("ngarp_load", must(os.ReadFile(os.Args[2])), 0))
	fmt.Println(call("ngarp_query", []byte(os.Args[3])))
}
