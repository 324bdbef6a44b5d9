// @ts-check
// Times the JavaScript package, from decoded pixels to polygons, with relaxed SIMD or without.
//
// node benches/wasm.js [--plain] IMAGE...
import { readFileSync } from "node:fs";
import { Detector } from "../bindings/js/index.js";

const paths = process.argv.slice(2).filter((path) => path !== "--plain");
if (process.argv.includes("--plain")) WebAssembly.validate = () => false;
const detector = await Detector.load();
const times = paths.map((path) => {
  const file = readFileSync(path);
  const pixels = detector.draw(file, { ...detector.detect(file), blocks: [] });
  const start = performance.now();
  detector.detect(pixels);
  return performance.now() - start;
});
console.log(`${times.sort((a, b) => a - b)[times.length >> 1].toFixed(1)} ms`);
