// @ts-check
/** @import * as Types from "./index.js" */

import { call, instantiate } from "./module.js";

/**
 * The bytes of an image, and its size if they are pixels.
 * @param {Types.Source} image
 * @returns {[Uint8Array | Uint8ClampedArray, number[]?]}
 */
function parts(image) {
  if (image instanceof ArrayBuffer) return [new Uint8Array(image)];
  if (ArrayBuffer.isView(image)) return [new Uint8Array(image.buffer, image.byteOffset, image.byteLength)];
  if (image?.data?.BYTES_PER_ELEMENT === 1) return [image.data, [image.width, image.height]];
  throw new TypeError("an image is the bytes of a file, or an ImageData of 8 bits a sample");
}

/** @param {[[number, number][], Uint8Array<ArrayBuffer>]} answer */
function pictures([sizes, bytes]) {
  let end = 0;
  return sizes.map(([width, height]) => {
    const data = new Uint8ClampedArray(bytes.buffer.slice(end, (end += 4 * width * height)));
    return typeof ImageData === "undefined" ? { width, height, data } : new ImageData(data, width, height);
  });
}

/** @param {readonly Types.Rectangle[]} [rectangles] */
function edges(rectangles = []) {
  return rectangles.map(([left, top, width, height]) => ({ left, top, right: left + width, bottom: top + height }));
}

export class Detector {
  #module;

  /** @param {import("./module.js").Exports} module */
  constructor(module) {
    if (!module) throw new TypeError("use `await Detector.load()`");
    this.#module = module;
  }

  /** @param {Types.Options} options */
  static async load({ weights = new Uint8Array(), search, ignore, ...options } = {}) {
    const detector = new Detector(await instantiate());
    detector.#run({ load: { ...options, search: edges(search), ignore: edges(ignore) } }, weights);
    return detector;
  }

  /**
   * @param {object | string} command
   * @param {Types.Source} image
   */
  #run(command, image) {
    const [bytes, size] = parts(image);
    return call(this.#module, { command, size }, bytes);
  }

  /**
   * @param {"redact" | "draw"} name
   * @param {Types.Source} image
   * @param {Types.Found} found
   * @param {{png?: boolean}} options
   */
  #paint(name, image, { width, height, blocks }, { png = false, ...options }) {
    const answer = this.#run({ [name]: { ...options, png, found: { width, height, regions: blocks } } }, image);
    return png ? answer[1] : pictures(answer)[0];
  }

  /**
   * @param {Types.Source} image
   * @returns {Types.Detections}
   */
  detect(image) {
    /** @type {{width: number, height: number, orientation: 0 | 90 | 180 | 270, regions: Types.Block[]}} */
    const { regions: blocks, ...rest } = this.#run("detect", image)[0];
    const lines = blocks.flatMap((block) => block.lines);
    return { ...rest, blocks, lines, words: lines.flatMap((line) => line.words) };
  }

  /**
   * @param {Types.Source} image
   * @param {readonly Types.Outline[]} regions
   */
  crops(image, regions, options = {}) {
    return pictures(this.#run({ crops: { ...options, regions } }, image));
  }

  /**
   * @param {Types.Source} image
   * @param {Types.Found} found
   */
  redact(image, found, options = {}) {
    return this.#paint("redact", image, found, options);
  }

  /**
   * @param {Types.Source} image
   * @param {Types.Found} found
   */
  draw(image, found, options = {}) {
    return this.#paint("draw", image, found, options);
  }
}
