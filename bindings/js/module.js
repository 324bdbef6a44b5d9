// @ts-check
// Loads the WebAssembly module, and passes it commands. `src/lib.rs` is the other side.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(which: number, length: number) => number} buffer
 * @property {(which: number) => number} length
 * @property {() => number} call
 */

/** A module with one function, which has an instruction of relaxed SIMD: `i8x16.relaxed_swizzle`. */
const RELAXED = Uint8Array.of(
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 11, 1, 9, 0, 32, 0, 32, 0, 253, 128, 2, 11,
);

/** @param {URL} url */
async function read(url) {
  // By this route, bundlers for the browser see no import of Node's.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs/promises");
  if (files && url.protocol === "file:") return files.readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answers ${response.status}`);
  return response.arrayBuffer();
}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiling;

/** @returns {Promise<Exports>} */
export async function instantiate() {
  const url = WebAssembly.validate(RELAXED)
    ? new URL("relaxed-simd.wasm", import.meta.url)
    : new URL("simd128.wasm", import.meta.url);
  try {
    compiling ??= read(url).then(WebAssembly.compile);
    return /** @type {Exports} */ ((await WebAssembly.instantiate(await compiling)).exports);
  } catch (cause) {
    compiling = undefined;
    throw new Error(`the WebAssembly module can't be loaded: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/**
 * The answer's JSON, and its bytes.
 * @param {Exports} module
 * @param {object} request
 * @param {Uint8Array | Uint8ClampedArray} bytes
 * @returns {[any, Uint8Array<ArrayBuffer>]}
 */
export function call(module, request, bytes) {
  /** @type {(which: number, length: number) => Uint8Array<ArrayBuffer>} */
  const buffer = (which, length) => {
    // First, since it may move the memory.
    const address = module.buffer(which, length) >>> 0;
    return new Uint8Array(module.memory.buffer, address, length);
  };
  [new TextEncoder().encode(JSON.stringify(request)), bytes].forEach((own, i) => buffer(i, own.length).set(own));
  const worked = module.call();
  const text = new TextDecoder().decode(buffer(0, module.length(0)));
  if (!worked) throw new Error(text);
  return [JSON.parse(text), buffer(1, module.length(1)).slice()];
}
