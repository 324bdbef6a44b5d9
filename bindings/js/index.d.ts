/** RGBA pixels. It is an `ImageData` where there is such a thing. */
export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray | Uint8Array;
}

/** The bytes of a JPEG, PNG, WebP, TIFF, BMP or GIF file, or pixels. */
export type Source = ArrayBuffer | ArrayBufferView | Picture;

/** Left, top, width and height. */
export type Rectangle = readonly [number, number, number, number];

export interface Outline {
  /** x and y, clockwise from the text's own top left. Only curved text has more than four corners. */
  polygon: [number, number][];
}

export interface Region extends Outline {
  /** How sure the detector is, from 0 to 1. */
  score: number;
  /** The reading direction, in degrees clockwise from the x axis. */
  angle: number;
  /** How sure it is that the text is not the other way up, from 0 to 1. */
  direction_score: number;
}

export interface Line extends Region {
  words: Region[];
}

/** A paragraph, a heading, a caption or a cell of a table. */
export interface Block extends Region {
  lines: Line[];
}

/** What is to be painted. A line, a word or an outline of one's own can stand for a block. */
export interface Found {
  width: number;
  height: number;
  blocks: readonly Outline[];
}

/** All the text of one image, in reading order. */
export interface Detections extends Found {
  /** The degrees clockwise that make most of the text upright. */
  orientation: 0 | 90 | 180 | 270;
  blocks: Block[];
  lines: Line[];
  words: Region[];
}

/** Those of the Rust library. */
export interface Options {
  scale?: number;
  long_side?: number;
  search?: readonly Rectangle[];
  ignore?: readonly Rectangle[];
  min_height?: number;
  max_height?: number;
  min_score?: number;
  /** Leans towards reporting what may be text, as redaction should. */
  high_recall?: boolean;
  margin?: number;
  max_gap?: number;
  order?: "columns" | "rows";
  right_to_left?: boolean;
  precision?: "auto" | "int8" | "f32";
  /** The bytes of a weight file of `pse`. */
  weights?: ArrayBuffer | ArrayBufferView;
}

export interface RedactOptions {
  /** `black`, `white`, `#rrggbb`, `background` or `blur`. */
  fill?: string;
  /** As a fraction of the text's height. The default is 0.3. */
  margin?: number;
}

export interface DrawOptions {
  level?: "block" | "line" | "word";
}

/** Finds text. Its methods block their thread, so a page should use it in a worker. */
export class Detector {
  private constructor();
  static load(options?: Options): Promise<Detector>;
  detect(image: Source): Detections;
  /** Each of `regions`, upright and straightened for a recogniser. By default they are 48 pixels high. */
  crops(image: Source, regions: readonly Outline[], options?: { height?: number; margin?: number }): Picture[];
  /** The image with what was `found` hidden: as pixels, or with `png` as the bytes of a file. */
  redact(image: Source, found: Found, options: RedactOptions & { png: true }): Uint8Array<ArrayBuffer>;
  redact(image: Source, found: Found, options?: RedactOptions & { png?: false }): Picture;
  /** The image with the regions of one level outlined. */
  draw(image: Source, found: Found, options: DrawOptions & { png: true }): Uint8Array<ArrayBuffer>;
  draw(image: Source, found: Found, options?: DrawOptions & { png?: false }): Picture;
}
