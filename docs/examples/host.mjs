// Asks the ngarp plugin about a capture, in a sandbox with no files. Needs Node 20.
//
//   node docs/examples/host.mjs ngarp-plugin.wasm router.tgz '{"command": "check"}'
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const [pluginPath, capturePath, request] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1" });
const { instance } = await WebAssembly.instantiate(readFileSync(pluginPath), wasi.getImportObject());
wasi.initialize(instance);
const plugin = instance.exports;

// Copies data into the plugin, passes it after args, and returns the reply.
// Any call may grow the memory, so its buffer is fetched anew each time.
function call(name, data, ...args) {
  const pointer = plugin.ngarp_alloc(data.length) >>> 0;
  if (pointer === 0) throw new Error("the input is too large");
  new Uint8Array(plugin.memory.buffer, pointer, data.length).set(data);
  const reply = BigInt.asUintN(64, plugin[name](...args, pointer, data.length));
  const bytes = new Uint8Array(plugin.memory.buffer, Number(reply >> 32n), Number(reply & 0xffffffffn));
  const text = new TextDecoder().decode(bytes);
  plugin.ngarp_free(pointer);
  return text;
}

console.error(call("ngarp_load", readFileSync(capturePath), 0));
console.log(call("ngarp_query", Buffer.from(request)));
