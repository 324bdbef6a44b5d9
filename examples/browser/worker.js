// @ts-check
// Runs the module off the page's thread.

/**
 * @typedef {object} Module
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} buffer
 * @property {() => number} length
 * @property {() => number} decode
 * @property {(redact: boolean) => number} detect
 * @property {(redact: boolean) => number} render
 */

const loading = WebAssembly.instantiateStreaming(fetch("scenetext_browser.wasm"));

/**
 * @param {File} file
 * @param {boolean} redact
 */
async function run(file, redact) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const module = /** @type {Module} */ ((await loading).instance.exports);
  /** @param {number} length */
  const buffer = (length) => {
    // First, since it may move the memory.
    const address = module.buffer(length) >>> 0;
    return new Uint8Array(module.memory.buffer, address, length);
  };
  /** @param {number} worked */
  const result = (worked) => {
    const copy = buffer(module.length()).slice();
    if (!worked) throw new Error(new TextDecoder().decode(copy));
    return copy;
  };
  buffer(bytes.length).set(bytes);
  result(module.decode());
  const start = performance.now();
  const json = result(module.detect(redact));
  const time = performance.now() - start;
  const picture = new Blob([result(module.render(redact))], { type: "image/png" });
  return { words: JSON.parse(new TextDecoder().decode(json)).regions.length, time, picture };
}

/** @param {MessageEvent<{job: number, file: File, redact: boolean}>} event */
self.onmessage = async ({ data: { job, file, redact } }) => {
  try {
    self.postMessage({ job, ...(await run(file, redact)) });
  } catch (error) {
    self.postMessage({ job, error: error instanceof Error ? error.message : String(error) });
  }
};
