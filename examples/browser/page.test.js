// Uses the page in headless Chromium, as a person would. The package's modules must be built.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempDisposableSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { Detector } from "../../bindings/js/index.js";

const root = join(import.meta.dirname, "../..");
const [shop, notice] = ["shop.jpg", "notice.png"].map((name) => join(root, "assets", name));
const types = { ".html": "text/html", ".js": "text/javascript" };
const server = createServer(async ({ url }, response) => {
  const body = await readFile(join(root, new URL(url, "http://localhost").pathname)).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { "content-type": types[extname(url)] ?? "application/octet-stream" }).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => Promise.all([browser.close(), server.close()]));

/** The page on a phone, or at another width, with the files that match `blocked` missing. */
async function open({ blocked, width = 360 } = {}) {
  const context = await browser.newContext({ viewport: { width, height: 1400 } });
  if (blocked) await context.route(blocked, (route) => route.fulfill({ status: 404 }));
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/examples/browser/index.html`);
  return page;
}

async function said(page) {
  await page.waitForFunction(() => !["", "Working…"].includes(document.getElementById("message").textContent));
  return page.textContent("#message");
}

function drop(page, ...files) {
  const send = (all) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of all) dataTransfer.items.add(new File([Uint8Array.fromBase64(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  };
  return page.evaluate(send, files.map(([name, bytes]) => [name, bytes.toString("base64")]));
}

async function saved(page) {
  await said(page);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  return [download.suggestedFilename(), await readFile(await download.path())];
}

const detector = await Detector.load();
const count = (path) => detector.detect(readFileSync(path)).words.length;
const outlined = (path) => Buffer.from(detector.draw(readFileSync(path), detector.detect(readFileSync(path)), { png: true }));

test("the sample is outlined as under Node.js", async () => {
  const page = await open();
  await page.click("#sample");
  assert.match(await said(page), new RegExp(`^shop.jpg: ${count(shop)} words`));
  assert.deepEqual(await saved(page), ["shop.outlined.png", outlined(shop)]);
});

test("a file can be chosen again, and is read anew", async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "scenetext-"));
  const [page, path] = [await open(), join(folder.path, "a.jpg")];
  for (const content of [shop, shop, notice]) {
    copyFileSync(content, path);
    await page.setInputFiles("#file", path);
    assert.deepEqual(await saved(page), ["a.outlined.png", outlined(content)]);
    // Only an empty chooser tells of the same file.
    assert.equal(await page.inputValue("#file"), "");
    await drop(page, ["b.png", readFileSync(notice)]);
    assert.match(await said(page), /^b.png/);
  }
});

test("a redaction warns of its limits, and boxes can be added and taken away", async () => {
  const page = await open({ width: 1100 });
  await page.check("#redact");
  await page.setInputFiles("#file", notice);
  const [, first] = await saved(page);
  assert.match(await page.innerText("#warning"), /very small text/);
  assert.equal(detector.detect(first).words.length, 0);

  const { x, y } = await page.locator("#boxes").boundingBox();
  await page.mouse.move(x + 2, y + 2);
  await page.mouse.down();
  await page.mouse.move(x + 14, y + 14);
  await page.mouse.up();
  const corner = (png) => detector.crops(png, [{ polygon: [[4, 4], [9, 4], [9, 9], [4, 9]] }])[0].data[0];
  assert(corner(first) > 100);
  assert.equal(corner((await saved(page))[1]), 0);
  await page.mouse.click(x + 8, y + 8);
  assert.deepEqual((await saved(page))[1], first);

  await page.locator("polygon").first().click();
  assert.notEqual(detector.detect((await saved(page))[1]).words.length, 0);
});

test("stale jobs are skipped, and detections are kept", async () => {
  const page = await open();
  await page.setInputFiles("#file", shop);
  const before = await said(page);
  await page.workers()[0].evaluate(async () => {
    const { Detector } = await import("../../bindings/js/index.js");
    self.calls = [];
    for (const name of ["detect", "redact", "draw"]) {
      const real = Detector.prototype[name];
      Detector.prototype[name] = function (...all) {
        self.calls.push(name);
        return real.apply(this, all);
      };
    }
  });
  await page.evaluate(() => Array.from({ length: 5 }, () => document.getElementById("redact").click()));
  await said(page);
  await page.uncheck("#redact");
  assert.equal(await said(page), before);
  assert.deepEqual(await page.workers()[0].evaluate(() => self.calls), ["detect", "redact", "draw"]);
});

for (const blocked of ["**/worker.js", "**/*.wasm"]) {
  test(`without ${blocked}, the program is blamed and not the image`, async () => {
    const page = await open({ blocked });
    await page.setInputFiles("#file", shop);
    assert.match(await said(page), /^The detector can't start/);
    assert(await page.locator(".error[role=alert]").isVisible());
  });
}

/** A TIFF of two pages of one pixel. */
function twoPages() {
  const tags = [[256, 1], [257, 1], [258, 8], [262, 1], [273, 8], [278, 1], [279, 1]];
  const page = (next) => [tags.length, ...tags.flatMap(([tag, value]) => [tag, 3, 1, 0, value, 0]), next, 0];
  return Buffer.from(Uint16Array.of(0x4949, 42, 10, 0, 0, ...page(100), ...page(0)).buffer);
}

test("odd files get plain words that fit a phone", async () => {
  const [page, name] = [await open(), `<b>${"long".repeat(40)}.tif`];
  await drop(page, [name, twoPages()]);
  assert.equal(await said(page), `${name}: the file has 2 pages: take them one at a time`);
  assert(await page.locator(".error").isVisible());
  assert(await page.locator("#save").isHidden());
  await drop(page, [name, readFileSync(shop)], ["b.png", readFileSync(notice)]);
  assert.match(await said(page), /the first of your 2/);
  assert.equal(await page.locator(".error").count(), 0);
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
