import type { Outline } from "../../bindings/js/index.js";

/** What the user has changed of a redaction. */
export interface Edits {
  added: Outline[];
  /** Places among the words that were found. */
  removed: number[];
}

export interface Job {
  job: number;
  /** It changes with each picture that is chosen, even if that has the same name. */
  picture: number;
  file: Blob;
  redact: boolean;
  edits: Edits;
}

export interface Done {
  job: number;
  width: number;
  height: number;
  words: Outline[];
  /** Milliseconds of detection. */
  time: number;
  png: Blob;
}

export interface Failed {
  job: number;
  error: string;
  /** Whether the image is to blame, and not the program. */
  ofImage: boolean;
}
