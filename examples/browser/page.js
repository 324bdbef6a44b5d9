// @ts-check

const chooser = /** @type {HTMLInputElement} */ (document.getElementById("file"));
const redact = /** @type {HTMLInputElement} */ (document.getElementById("redact"));
const message = /** @type {HTMLElement} */ (document.getElementById("message"));
const save = /** @type {HTMLAnchorElement} */ (document.getElementById("save"));
const shown = /** @type {HTMLImageElement} */ (document.getElementById("picture"));
const worker = new Worker("worker.js");

/** @type {File | undefined} */
let current;
let latest = 0;

/** @param {File | undefined} file */
function start(file) {
  if (!file) return;
  current = file;
  // The last picture must not be saved in the belief that it is the new one.
  shown.hidden = save.hidden = true;
  URL.revokeObjectURL(shown.src);
  message.textContent = "Working…";
  worker.postMessage({ job: ++latest, file, redact: redact.checked });
}

/** @param {MessageEvent<{job: number, error?: string, words: number, time: number, picture: Blob}>} event */
worker.onmessage = ({ data: { job, error, words, time, picture } }) => {
  if (job !== latest || !current) return;
  if (error) {
    message.textContent = `${current.name}: ${error}`;
    return;
  }
  shown.src = save.href = URL.createObjectURL(picture);
  save.download = `${current.name.replace(/\.[^.]*$/, "")}.${redact.checked ? "redacted" : "outlined"}.png`;
  shown.hidden = save.hidden = false;
  message.textContent = `${current.name}: ${words} ${words === 1 ? "word" : "words"} in ${time.toFixed(0)} ms`;
};

chooser.onchange = () => start(chooser.files?.[0]);
redact.onchange = () => start(current);
document.addEventListener("paste", (event) => start(event.clipboardData?.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  start(event.dataTransfer?.files[0]);
});
