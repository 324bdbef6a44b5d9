// @ts-check
// The boxes over a redacted picture: a drag adds one, and a click takes one away.
/** @import { Outline } from "../../bindings/js/index.js" */
/** @import { Done, Edits } from "./messages.js" */

/** A pointer that moves fewer pixels of the screen than this has clicked. */
const CLICK = 4;

/** @param {Outline} outline */
function shape({ polygon }) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "polygon");
  element.setAttribute("points", polygon.join(" "));
  return element;
}

/**
 * @param {SVGSVGElement} layer
 * @param {Done} result
 * @param {Edits} edits
 * @param {(edits: Edits) => void} change
 */
export function showBoxes(layer, { width, height, words }, { added, removed }, change) {
  /** @type {Map<EventTarget | null, Edits>} What is left without each box. */
  const without = new Map();
  words.forEach((word, i) => removed.includes(i) || without.set(shape(word), { added, removed: [...removed, i] }));
  added.forEach((box, i) => without.set(shape(box), { added: added.toSpliced(i, 1), removed }));
  layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
  layer.replaceChildren(.../** @type {Iterable<Node>} */ (without.keys()));

  /** @param {PointerEvent} event */
  const place = ({ clientX, clientY }) => {
    const box = layer.getBoundingClientRect();
    return [((clientX - box.left) * width) / box.width, ((clientY - box.top) * height) / box.height];
  };
  layer.onpointerdown = (start) => {
    /** @type {(event: PointerEvent) => Outline} */
    const dragged = (event) => {
      const [[x, y], [u, v]] = [from, place(event)];
      const [left, top, right, bottom] = [Math.min(x, u), Math.min(y, v), Math.max(x, u) + 1, Math.max(y, v) + 1];
      return { polygon: [[left, top], [right, top], [right, bottom], [left, bottom]] };
    };
    const [from, draft] = [place(start), layer.appendChild(shape({ polygon: [] }))];
    draft.id = "draft";
    layer.setPointerCapture(start.pointerId);
    layer.onpointermove = (event) => draft.setAttribute("points", dragged(event).polygon.join(" "));
    layer.onpointerup = layer.onpointercancel = (end) => {
      layer.onpointermove = layer.onpointerup = layer.onpointercancel = null;
      draft.remove();
      const moved = Math.hypot(end.clientX - start.clientX, end.clientY - start.clientY) >= CLICK;
      const next = moved ? { added: [...added, dragged(end)], removed } : without.get(start.target);
      if (next && end.type === "pointerup") change(next);
    };
  };
}
