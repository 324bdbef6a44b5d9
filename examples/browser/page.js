// @ts-check
/** @import { Done, Edits, Failed } from "./messages.js" */

import { showBoxes } from "./boxes.js";

/** @type {<T extends Element>(id: string, type: new () => T) => T} */
const element = (id) => /** @type {any} */ (document.getElementById(id));
const [chooser, redact] = ["file", "redact"].map((id) => element(id, HTMLInputElement));
const [message, warning, stage, sample] = ["message", "warning", "stage", "sample"].map((id) => element(id, HTMLElement));
const save = element("save", HTMLAnchorElement);
const shown = element("picture", HTMLImageElement);
const boxes = element("boxes", SVGSVGElement);

/** @type {{file: File, picture: number, note: string, edits: Edits, result?: Done} | undefined} */
let current;
let latest = 0;
/** @type {Worker | undefined} */
let worker;

/** @param {string} text */
function say(text, isError = false) {
  message.textContent = text;
  message.className = isError ? "error" : "";
  message.role = isError ? "alert" : "status";
  if (isError) stage.hidden = save.hidden = warning.hidden = true;
}

function start() {
  if (!current) return;
  // The last picture must not be saved in the belief that it is the new one.
  save.hidden = warning.hidden = true;
  say("Working…");
  if (!worker) {
    worker = new Worker("worker.js", { type: "module" });
    worker.onmessage = ({ data }) => finish(data);
    worker.onerror = () => {
      worker = undefined;
      say("The detector can't start: its worker did not load.", true);
    };
  }
  const { picture, file, edits } = current;
  worker.postMessage({ job: ++latest, picture, file, edits, redact: redact.checked });
}

/** @param {Edits} edits */
function edit(edits) {
  if (!current?.result) return;
  current.edits = edits;
  showBoxes(boxes, current.result, edits, edit);
  start();
}

/** @param {Done | Failed} answer */
function finish(answer) {
  if (answer.job !== latest || !current) return;
  const { file, note, edits } = current;
  if ("error" in answer) return say(`${answer.ofImage ? file.name : "The detector can't start"}: ${answer.error}`, true);
  URL.revokeObjectURL(shown.src);
  shown.src = save.href = URL.createObjectURL(answer.png);
  save.download = `${file.name.replace(/\.[^.]*$/, "")}.${redact.checked ? "redacted" : "outlined"}.png`;
  stage.hidden = save.hidden = false;
  warning.hidden = boxes.toggleAttribute("hidden", !redact.checked);
  // After an edit the boxes are up to date, and a drag may be going on.
  if (!current.result) showBoxes(boxes, (current.result = answer), edits, edit);
  const count = answer.words.length;
  say(`${file.name}: ${count} ${count === 1 ? "word" : "words"} in ${answer.time.toFixed(0)} ms.${note}`);
}

/** @param {Iterable<File> | null | undefined} files */
function choose(files) {
  const [file, ...others] = files ?? [];
  if (!file) return;
  const note = others.length ? ` It takes one picture at a time, so this is the first of your ${others.length + 1}.` : "";
  current = { file, picture: latest, note, edits: { added: [], removed: [] } };
  stage.hidden = true;
  start();
}

chooser.onchange = () => {
  choose(chooser.files);
  // Otherwise the browser would not tell when the same file is chosen again.
  chooser.value = "";
};
redact.onchange = () => {
  if (current) current.result = undefined;
  stage.hidden = true;
  start();
};
sample.onclick = async () => {
  const response = await fetch("../../assets/shop.jpg").catch(() => undefined);
  if (response?.ok) choose([new File([await response.blob()], "shop.jpg")]);
  else say("The sample can't be loaded.", true);
};
document.addEventListener("paste", (event) => choose(event.clipboardData?.files));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  choose(event.dataTransfer?.files);
});
