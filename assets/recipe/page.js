// Runs in every page that browser.py opens, and finds its words. Lengths are in CSS pixels.

/**
 * A word in its own frame, which is the viewport's turned clockwise by `angle` radians.
 * @typedef {{text: string, box: number[], baseline: number, size: number, block: number, angle: number,
 *   spoiled: boolean}} Word
 * @typedef {{left: number, top: number, right: number, bottom: number}} Rect
 */

/** @param {string} rules */
function addStyle(rules) {
  document.head.append(Object.assign(document.createElement("style"), { textContent: rules }));
}

/** Draws the charts and graphs that a generated page asks for. */
async function drawFigures() {
  const { echarts, Viz } = /** @type {any} */ (window);
  for (const element of document.querySelectorAll("[data-chart]")) {
    const chart = echarts.init(element, element.getAttribute("data-theme"), { renderer: "svg" });
    chart.setOption(JSON.parse(element.getAttribute("data-chart") ?? ""));
  }
  for (const element of document.querySelectorAll("[data-graph]")) {
    const svg = (await Viz.instance()).renderSVGElement(element.getAttribute("data-graph"));
    svg.style.cssText = "width: 100%; height: 100%";
    element.append(svg);
  }
}

/**
 * Replaces a form control, whose text no range can reach, by a box that looks the same.
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 */
function imitate(control) {
  if (["checkbox", "radio", "range", "hidden", "color"].includes(control.type)) return;
  const style = getComputedStyle(control);
  const box = document.createElement("span");
  for (const name of style) {
    if (/^(font|color|background|border|padding|margin|text-align|flex|float|box-shadow)/.test(name)) {
      box.style.setProperty(name, style.getPropertyValue(name));
    }
  }
  const { width, height } = control.getBoundingClientRect();
  box.style.cssText += `display: ${style.display === "block" ? "flex" : "inline-flex"}; align-items: center;
    box-sizing: border-box; width: ${width}px; height: ${height}px; overflow: hidden; white-space: pre;
    vertical-align: middle; visibility: ${width ? style.visibility : "hidden"}`;
  if (control instanceof HTMLSelectElement) {
    box.textContent = control.selectedOptions[0]?.text ?? "";
  } else {
    box.textContent = control.value || control.placeholder;
    if (!control.value) box.style.color = "#858b92";
  }
  control.replaceWith(box);
}

/**
 * Leaves no text in the page but that of its text nodes, and scrolls to a share of its height.
 * @param {{style: string, scroll: number, generated: boolean}} options
 */
async function prepare({ style, scroll, generated }) {
  addStyle(`${style}
    * { transition: none !important; animation: none !important; scroll-behavior: auto !important;
      text-overflow: clip !important; text-shadow: none !important; hyphens: manual !important;
      content-visibility: visible !important }
    img, canvas, iframe, object, embed, video { visibility: hidden !important }
    [data-no-before]::before, [data-no-after]::after { visibility: hidden !important }
    [data-no-image] { background-image: none !important }
    ol > li { list-style: none !important }
    .hide-text, .hide-text * { -webkit-text-fill-color: transparent !important }
    .hide-text text, .hide-text tspan { fill-opacity: 0 !important }`);
  await drawFigures();
  for (const control of document.querySelectorAll("input, select, textarea")) {
    imitate(/** @type {HTMLInputElement} */ (control));
  }
  for (const list of document.querySelectorAll("ol:not([class*=breadcrumb])")) {
    for (const [index, item] of [...list.children].entries()) {
      const number = Object.assign(document.createElement("span"), { textContent: `${index + 1}. ` });
      number.style.cssText = "position: absolute; margin-inline-start: -2.4em; width: 2em; text-align: end";
      item.prepend(number);
    }
  }
  /** @type {[Element, string][]} */
  const marks = [];
  for (const element of generated ? [] : document.querySelectorAll("body, body *:not(pre *)")) {
    if (getComputedStyle(element).backgroundImage.includes('url("file')) marks.push([element, "image"]);
    for (const side of ["before", "after"]) {
      const { content } = getComputedStyle(element, `::${side}`);
      if (content !== "none" && /[\p{L}\p{N}]/u.test(content)) marks.push([element, side]);
    }
  }
  for (const [element, mark] of marks) element.setAttribute(`data-no-${mark}`, "");
  const room = document.documentElement.scrollHeight - innerHeight;
  await document.fonts.ready;
  scrollTo(0, Math.round(scroll * room));
}

function hideText() {
  // An underline would vanish with its text, and be taken for ink.
  const underlined = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("a, u, h2"));
  const colours = [...underlined].map((element) => getComputedStyle(element).textDecorationColor);
  for (const [index, element] of underlined.entries()) element.style.textDecorationColor = colours[index];
  document.documentElement.classList.add("hide-text");
}

/** @param {Rect} a @param {Rect} b */
function meet(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/**
 * The part of the viewport in which an element's content can show.
 * @param {Element | null} element @param {Map<Element, Rect>} known @returns {Rect}
 */
function opening(element, known) {
  if (!element || element === document.body) return new DOMRect(0, 0, innerWidth, innerHeight);
  let rect = known.get(element);
  if (rect) return rect;
  const style = getComputedStyle(element);
  rect = opening(style.position === "fixed" ? null : element.parentElement, known);
  if (style.overflow !== "visible" && style.display !== "inline") {
    const own = element.getBoundingClientRect();
    const [left, top] = [Math.max(rect.left, own.left), Math.max(rect.top, own.top)];
    const [right, bottom] = [Math.min(rect.right, own.right), Math.min(rect.bottom, own.bottom)];
    rect = right - left > 2 && bottom - top > 2 ? { left, top, right, bottom } : new DOMRect(-1e6, -1e6);
  }
  known.set(element, rect);
  return rect;
}

/** The opaque elements that may lie over text. */
function covers() {
  return [...document.querySelectorAll("body *:not(span, a, code, svg *)")]
    .filter((element) => {
      const style = getComputedStyle(element);
      return (
        ["fixed", "sticky", "absolute"].includes(style.position) && style.backgroundColor.startsWith("rgb(")
      );
    })
    .map((element) => ({ element, rect: element.getBoundingClientRect() }));
}

/**
 * How many of three points along a word are under something opaque.
 * @param {Element} parent @param {Rect} rect @param {ReturnType<typeof covers>} all
 */
function coveredPoints(parent, rect, all) {
  const near = all.filter((cover) => meet(cover.rect, rect) && !cover.element.contains(parent));
  if (!near.length) return 0;
  return [0.01, 0.5, 0.99].filter((share) => {
    const [x, y] = [
      rect.left + share * (rect.right - rect.left),
      rect.top + share * (rect.bottom - rect.top),
    ];
    const top = document.elementFromPoint(x, y);
    return near.some((cover) => cover.element.contains(top));
  }).length;
}

/**
 * Splits a run of a text node where it wraps, or where a change of direction tears it apart.
 * @param {Node} node @param {number} start @param {string} text @returns {{text: string, rect: Rect}[]}
 */
function pieces(node, start, text) {
  const range = new Range();
  /** @param {number} from @param {number} length */
  const rects = (from, length) => {
    range.setStart(node, start + from);
    range.setEnd(node, start + from + length);
    return [...range.getClientRects()].filter((rect) => rect.width > 0);
  };
  const whole = rects(0, text.length);
  if (whole.length < 2) return whole.map((rect) => ({ text, rect }));
  /** @type {{text: string, rect: Rect}[]} */
  const found = [];
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
    const rect = rects(index, letter.length).at(-1);
    const last = found.at(-1);
    if (!rect) continue;
    const { left, top, right, bottom } = rect;
    const gap = last ? Math.max(left - last.rect.right, last.rect.left - right) : Infinity;
    if (last && Math.abs(last.rect.top - top) < 2 && gap < 2) {
      last.text += letter;
      last.rect.left = Math.min(last.rect.left, left);
      last.rect.right = Math.max(last.rect.right, right);
    } else {
      found.push({ text: letter, rect: { left, top, right, bottom } });
    }
  }
  return found;
}

/**
 * The box of a text's glyphs and its baseline, given the box in which it was laid out.
 * @param {OffscreenCanvasRenderingContext2D} pen @param {string} text @param {Rect} rect
 */
function glyphs(pen, text, rect) {
  const metrics = pen.measureText(text);
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = metrics;
  const baseline = rect.top + ((rect.bottom - rect.top) * ascent) / (ascent + descent);
  const box = [
    rect.left - metrics.actualBoundingBoxLeft,
    baseline - metrics.actualBoundingBoxAscent,
    rect.right + metrics.actualBoundingBoxRight - metrics.width,
    baseline + metrics.actualBoundingBoxDescent,
  ];
  return { box, baseline };
}

/**
 * @param {SVGTextElement} element @param {OffscreenCanvasRenderingContext2D} pen
 * @param {number} size @param {number} block @returns {Word[]}
 */
function svgWords(element, pen, size, block) {
  const matrix = element.getScreenCTM();
  const text = element.textContent ?? "";
  if (!matrix || element.getNumberOfChars() !== text.length) throw new Error(`can't place "${text}"`);
  const [angle, scale] = [Math.atan2(matrix.b, matrix.a), Math.hypot(matrix.a, matrix.b)];
  const x = matrix.e * Math.cos(angle) + matrix.f * Math.sin(angle);
  const y = matrix.f * Math.cos(angle) - matrix.e * Math.sin(angle);
  return [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => {
    const [first, last] = [element.getExtentOfChar(index), element.getExtentOfChar(index + word.length - 1)];
    const rect = { left: first.x, top: first.y, right: last.x + last.width, bottom: first.y + first.height };
    const { box, baseline } = glyphs(pen, word, rect);
    const placed = box.map((value, side) => value * scale + (side % 2 ? y : x));
    return {
      text: word,
      box: placed,
      baseline: baseline * scale + y,
      size: size * scale,
      block,
      angle,
      spoiled: false,
    };
  });
}

/** @param {string} text @param {string} transform */
function transformed(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/\p{L}/u, (letter) => letter.toUpperCase()) : text;
}

/** The words in the viewport, as JSON. */
function findWords() {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen) throw new Error("no canvas to measure text with");
  /** @type {Word[]} */
  const words = [];
  const [blocks, openings, opaque, range] = [new Map(), new Map(), covers(), new Range()];
  const viewport = opening(null, openings);
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  /** @type {{word: Word, rect: Rect} | undefined} The word that the next node may continue. */
  let open;
  for (let node; (node = walker.nextNode());) {
    const [parent, content, previous] = [node.parentElement, node.textContent ?? "", open];
    open = undefined;
    if (!parent || !content.trim()) continue;
    range.selectNode(node);
    if (!meet(range.getBoundingClientRect(), viewport)) continue;
    if (!parent.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const style = getComputedStyle(parent);
    const size = parseFloat(style.fontSize);
    pen.font = `${style.fontStyle} ${style.fontVariantCaps} ${style.fontWeight} ${size}px ${style.fontFamily}`;
    let holder = parent;
    while (holder.parentElement && getComputedStyle(holder).display === "inline")
      holder = holder.parentElement;
    const block = blocks.getOrInsert(parent instanceof SVGElement ? parent : holder, blocks.size);
    if (parent instanceof SVGTextElement) {
      words.push(...svgWords(parent, pen, size, block));
      continue;
    }
    const clip = opening(parent, openings);
    // Runs of dots and underscores are leaders and rules, and so are box-drawing characters.
    const spaced = content.replace(/[._]{4,}|(?:\. ){3,}\.?|[\u2500-\u259f]/g, (run) =>
      " ".repeat(run.length),
    );
    for (const { 0: run, index } of spaced.matchAll(/[^\s\u200b]+/g)) {
      open = undefined;
      for (const { text: raw, rect } of pieces(node, index, run)) {
        if (!meet(rect, clip)) continue;
        const text = transformed(raw, style.textTransform);
        const { box, baseline } = glyphs(pen, text, rect);
        const [left, top, right, bottom] = box;
        const covered = coveredPoints(parent, { left, top, right, bottom }, opaque);
        if (covered === 3 || !meet({ left, top, right, bottom }, clip)) continue;
        const beyond = Math.max(clip.left - left, clip.top - top, right - clip.right, bottom - clip.bottom);
        let word = { text, box, baseline, size, block, angle: 0, spoiled: covered > 0 || beyond > 1.5 };
        if (index === 0 && previous && previous.word.block === block && touches(previous, word, rect)) {
          word = join(previous.word, word);
        } else {
          words.push(word);
        }
        open = index + run.length === content.length ? { word, rect } : undefined;
      }
    }
  }
  return JSON.stringify(words);
}

/** @param {{word: Word, rect: Rect}} first @param {Word} word @param {Rect} rect */
function touches(first, word, rect) {
  const size = Math.max(first.word.size, word.size);
  const gap = Math.max(rect.left - first.rect.right, first.rect.left - rect.right);
  return Math.abs(gap) < 0.25 * size && Math.abs(first.word.baseline - word.baseline) < 0.6 * size;
}

/** @param {Word} word @param {Word} rest */
function join(word, rest) {
  word.text += rest.text;
  word.box = word.box.map((value, side) => (side < 2 ? Math.min : Math.max)(value, rest.box[side]));
  word.spoiled ||= rest.spoiled;
  return word;
}

Object.assign(window, { recipe: { prepare, findWords, hideText } });
