// @ts-check
// Runs the detector off the page's thread. Of the jobs that come while it works, only the last is done.
/** @import { Detections, Outline } from "../../bindings/js/index.js" */
/** @import { Edits, Job } from "./messages.js" */

import { Detector } from "../../bindings/js/index.js";

/** @type {Map<boolean, Detector>} To redact, and to outline. */
const detectors = new Map();
/** @type {{picture: number, bytes: ArrayBuffer, results: Map<boolean, [Detections, number]>} | undefined} */
let kept;
/** @type {Job | undefined} */
let latest;
let queue = Promise.resolve();

/**
 * What is to be hidden. A line that has lost a word gives way to its other words.
 * @param {Detections} found
 * @param {Edits} edits
 */
function edited({ width, height, lines, words }, { added, removed }) {
  const gone = new Set(removed.map((i) => words[i]));
  /** @type {Outline[]} */
  const blocks = lines.flatMap((line) =>
    line.words.some((word) => gone.has(word)) ? line.words.filter((word) => !gone.has(word)) : [line],
  );
  return { width, height, blocks: [...blocks, ...added] };
}

/** @param {Job} request */
async function isStale(request) {
  // Lets the messages in that have come meanwhile.
  await new Promise((done) => setTimeout(done));
  return request !== latest;
}

/** @param {Job} request */
async function run(request) {
  const { job, picture, file, redact, edits } = request;
  let ofImage = false;
  try {
    if (await isStale(request)) return;
    const detector = detectors.get(redact) ?? (await Detector.load({ high_recall: redact }));
    detectors.set(redact, detector);
    ofImage = true;
    if (kept?.picture !== picture) kept = { picture, bytes: await file.arrayBuffer(), results: new Map() };
    const { bytes, results } = kept;
    const start = performance.now();
    const [found, time] = results.get(redact) ?? [detector.detect(bytes), performance.now() - start];
    results.set(redact, [found, time]);
    if (await isStale(request)) return;
    const png = redact
      ? detector.redact(bytes, edited(found, edits), { png: true })
      : detector.draw(bytes, found, { png: true });
    const { width, height, words } = found;
    self.postMessage({ job, width, height, words, time, png: new Blob([png], { type: "image/png" }) });
  } catch (error) {
    // A module that has trapped, as for lack of memory, can't be trusted again.
    if (error instanceof WebAssembly.RuntimeError) detectors.clear();
    self.postMessage({ job, ofImage, error: error instanceof Error ? error.message : String(error) });
  }
}

/** @param {MessageEvent<Job>} event */
self.onmessage = ({ data }) => {
  latest = data;
  queue = queue.then(() => run(data));
};
