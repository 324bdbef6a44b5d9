import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Detector } from "scenetext";

const asset = (name) => join(import.meta.dirname, "../../../assets", name);
const shop = readFileSync(asset("shop.jpg"));
const detector = await Detector.load();
const found = detector.detect(shop);
const pixel = ({ width, data }, { polygon: [a, , c] }) => {
  const at = 4 * (Math.round((a[1] + c[1]) / 2) * width + Math.round((a[0] + c[0]) / 2));
  return Array.from(data.subarray(at, at + 4));
};

test("every level is there", () => {
  const { blocks, lines, words, orientation } = detector.detect(readFileSync(asset("notice.png")));
  assert(1 < blocks.length && blocks.length < lines.length && 85 < words.length && words.length < 100);
  assert.deepEqual(Object.keys(words[0]), ["polygon", "score", "angle", "direction_score"]);
  assert.equal(orientation, 0);
});

test("pixels and any view of a file give the same", () => {
  const pixels = detector.draw(shop, { ...found, blocks: [] });
  for (const image of [pixels, new Uint8Array(shop).buffer, Buffer.concat([Buffer.of(7), shop]).subarray(1)]) {
    assert.deepEqual(detector.detect(image), found);
  }
});

test("crops, and redaction of chosen words", () => {
  const crops = detector.crops(shop, found.words, { height: 32 });
  assert.equal(crops.length, found.words.length);
  assert(crops.every(({ width, height, data }) => height === 32 && data.length === 4 * width * height));
  const hidden = detector.redact(shop, { ...found, blocks: [found.words[0]] }, { fill: "#ff0080" });
  assert.deepEqual(pixel(hidden, found.words[0]), [255, 0, 128, 255]);
  assert.notDeepEqual(pixel(hidden, found.words.at(-1)), [255, 0, 128, 255]);
  assert.deepEqual(detector.detect(detector.redact(shop, found, { fill: "background", png: true })).words, []);
});

test("options reach the detector", async () => {
  const left = await Detector.load({ search: [[0, 0, found.width / 2, found.height]] });
  const count = left.detect(shop).words.length;
  assert(0 < count && count < found.words.length);
  await assert.rejects(Detector.load({ minScore: 0.5 }), /unknown field `minScore`/);
  await assert.rejects(Detector.load({ weights: readFileSync(asset("sigma.safetensors")) }), /`sigma`/);
});

test("bad input is an error, after which it still works", () => {
  assert.throws(() => detector.detect(Buffer.from("hello")), /not a JPEG/);
  assert.throws(() => detector.detect({ width: 9, height: 9, data: new Uint8Array(8) }), /pixels can't be used/);
  assert.throws(() => detector.detect("shop.jpg"), TypeError);
  assert.deepEqual(detector.detect(shop), found);
});

test("the tarball works when it is installed elsewhere, with relaxed SIMD and without", () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "scenetext-"));
  const run = (program, ...options) => execFileSync(program, options, { cwd: folder.path, encoding: "utf8" });
  writeFileSync(join(folder.path, "package.json"), '{"type":"module"}');
  const tarball = run("npm", "pack", "--silent", "--ignore-scripts", join(import.meta.dirname, "..")).trim();
  run("npm", "install", "--silent", "--offline", tarball);
  const script = `import { Detector } from "scenetext"; import { readFileSync } from "node:fs";
    console.log(JSON.stringify((await Detector.load()).detect(readFileSync(process.argv[1]))));`;
  const detect = (engine) => JSON.parse(run(process.execPath, "-e", engine + script, asset("shop.jpg")));
  assert.deepEqual(detect(""), found);
  // Without fused multiplication and addition, outlines differ a little.
  assert.equal(detect("WebAssembly.validate = () => false;").words.length, found.words.length);
  assert(found.words.length >= 17);
});
