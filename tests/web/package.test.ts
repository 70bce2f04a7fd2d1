// The npm package, installed from `npm pack` into a project of its own, with Vite and with no bundler.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { build, createServer } from "vite";
import { ROOT, type Region, SITE, close, pixels, serve, until, visit, warmth } from "./browser.js";
import type { mount } from "./shapewright.js";

/** It is below the tests' own packages, and so finds React among those. */
const PROJECT = resolve("project");
const HEAD = '<!doctype html><link rel="icon" href="data:,">';
const FILES = {
  "package.json": '{"type": "module"}',
  "index.html": `${HEAD}<div id="root" style="display: flex"></div><script type="module" src="/main.tsx"></script>`,
  "main.tsx": `import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import { Avatar } from "./Avatar";
    createRoot(document.getElementById("root")!).render(<StrictMode><Avatar /><Avatar /></StrictMode>);`,
  "tsconfig.json": JSON.stringify({
    compilerOptions: { strict: true, noEmit: true, jsx: "react-jsx", target: "es2022", moduleResolution: "bundler", types: [] },
    files: ["main.tsx"],
  }),
  "plain.html": `${HEAD}<canvas style="width: 300px; height: 400px"></canvas>
    <script type="importmap">{ "imports": { "shapewright": "/node_modules/shapewright/shapewright.js" } }</script>
    <script type="module">import { mount } from "shapewright"; Object.assign(globalThis, { mount });</script>`,
};

const run = (...words: [string, ...string[]]): string => execFileSync(words[0], words.slice(1), { cwd: PROJECT }).toString().trim();
rmSync(PROJECT, { recursive: true, force: true });
mkdirSync(PROJECT);
Object.entries(FILES).forEach(([name, text]) => writeFileSync(join(PROJECT, name), text));
copyFileSync(join(ROOT, "docs/examples/Avatar.tsx"), join(PROJECT, "Avatar.tsx"));
run("npm", "install", "--offline", "--no-audit", `./${run("npm", "pack", "--silent", join(SITE, "../npm"))}`);

after(close);

async function drawn(page: Page, index: number): Promise<Region> {
  const region = (await page.locator("canvas").nth(index).boundingBox()) ?? assert.fail("it has no place");
  await until(`canvas ${index} shows the figure`, async () => warmth(await pixels(page, region)) > 0.02);
  return region;
}

/** Both of the page's editors draw, and a slider reaches only its own. */
async function useBoth(page: Page): Promise<void> {
  await page.goto("/index.html");
  await page.getByLabel("Weight").first().fill("-1");
  await page.getByLabel("Weight").last().fill("1");
  const [thin, heavy] = [await drawn(page, 0), await drawn(page, 1)];
  await until("the second is the heavier", async () => warmth(await pixels(page, heavy)) > 1.15 * warmth(await pixels(page, thin)));
  assert.deepEqual([await page.locator("figcaption").allInnerTexts(), page.workers().length], [["", ""], 2]);
}

test("it has types, and the notices of what is compiled into it", () => {
  run("npx", "tsc");
  const notices = readFileSync(join(PROJECT, "node_modules/shapewright/LICENSE-THIRD-PARTY"), "utf8");
  for (const name of [/^wgpu \d/m, /^ufbx \d/m, /Arseny Kapoulkine/, /Ubuntu Font Licence/i, /^wasi-libc/m]) assert.match(notices, name);
});

test("two of the React example run in StrictMode under Vite's dev server", async () => {
  const server = await (await createServer({ root: PROJECT, logLevel: "error", server: { host: "127.0.0.1" } })).listen();
  await visit(useBoth, { baseURL: server.resolvedUrls?.local[0] }).finally(() => server.close());
  const bundled = readdirSync(join(PROJECT, "node_modules/.vite/deps"));
  assert.ok(bundled.includes("react.js") && !bundled.includes("shapewright.js"), "older versions would lose the worker");
});

test("and as Vite builds them", async () => {
  await build({ root: PROJECT, logLevel: "error" });
  await visit(useBoth, { baseURL: await serve(join(PROJECT, "dist")) });
});

test("with no bundler, a canvas is mounted again, even before its first editor has started", async () =>
  visit(
    async (page) => {
      await page.goto("/plain.html");
      const outcomes = await page.evaluate(async () => {
        const [canvas, own] = [document.querySelector("canvas") as HTMLCanvasElement, globalThis as unknown as { mount: typeof mount }];
        const [first, second] = [own.mount(canvas), own.mount(canvas)];
        (await first).destroy();
        const ask = async (editor: typeof first) => (await editor).clips().then(() => "alive", (error: Error) => error.message);
        return [await ask(first), await ask(second)];
      });
      assert.deepEqual(outcomes, ["the editor was destroyed", "alive"]);
      await drawn(page, 0);
    },
    { baseURL: await serve(PROJECT) },
  ));
