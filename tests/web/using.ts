// What a visitor does with the editor, and what they see of it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { pixels, until, warmth } from "./browser.js";
import type { Options } from "./shapewright.js";

export const PICTURE = { x: 380, y: 80, width: 500, height: 320 };
/** Places in the panels, which are drawn and so cannot be found by name. */
const FILE_MENU = [26, 14] as const;
export const LINK_ITEM = [90, 246] as const;
export const SCREENSHOT_ITEM = [60, 309] as const;
const FOR_A_GAME = { x: 234, y: 156, width: 4, height: 14 };
export const FOR_BLENDER = [328, 163] as const;
export const FOR_VRM_APP = [408, 163] as const;
const BODY_TAB = [88, 48] as const;
const FIGURE_CARD = [130, 230] as const;
const SLIDER = [208, 142] as const;

export async function openEditor(page: Page, address = "/index.html"): Promise<void> {
  await page.goto(address);
  await page.locator("#loading").waitFor({ state: "hidden" });
  assert.ok(await page.locator("#stopped").isHidden(), await page.locator("#stopped .detail").innerText());
  // It closes the first screen, if that is up.
  await page.keyboard.press("Escape");
}

export async function chooseTheFigure(page: Page): Promise<void> {
  await page.goto("/index.html");
  await page.locator("#loading").waitFor({ state: "hidden" });
  await until("the first screen is up", async () => warmth(await pixels(page, { x: 80, y: 135, width: 100, height: 80 })) > 0.05);
  // A slow press and release are still a click.
  await page.mouse.click(...FIGURE_CARD, { delay: 1500 });
}

export async function titled(page: Page, title: string): Promise<void> {
  await until(`the title is ${title}`, async () => (await page.title()) === `${title} - Shapewright`);
}

export async function downloaded(page: Page, ask: () => Promise<void>): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), ask()]);
  return readFileSync(await download.path());
}

/** Goes through the Export dialog, which starts at a game. */
export async function exported(page: Page, destination?: readonly [number, number]): Promise<Buffer> {
  const isForAGame = async () => warmth(await pixels(page, FOR_A_GAME)) > 0.3;
  await page.keyboard.press("Control+e");
  await until("the dialog opens", isForAGame);
  if (destination) {
    await page.mouse.click(...destination);
    await until("the destination changes", async () => !(await isForAGame()));
  }
  return downloaded(page, () => page.keyboard.press("Enter"));
}

export async function savedShape(page: Page): Promise<{ target: string; sliders: { name: string; value: number }[] }> {
  return JSON.parse((await downloaded(page, () => page.keyboard.press("Control+s"))).toString());
}

export async function drop(page: Page, files: Record<string, Buffer>): Promise<void> {
  const listed = Object.entries(files).map(([name, bytes]) => ({ name, bytes: [...bytes] }));
  const dataTransfer = await page.evaluateHandle((listed) => {
    const transfer = new DataTransfer();
    listed.forEach(({ name, bytes }) => transfer.items.add(new File([new Uint8Array(bytes)], name)));
    return transfer;
  }, listed);
  await page.dispatchEvent("canvas", "drop", { dataTransfer });
}

export async function dragSlider(page: Page): Promise<void> {
  await page.mouse.click(...BODY_TAB);
  await page.mouse.move(...SLIDER);
  await page.mouse.down();
  await page.mouse.move(SLIDER[0] + 55, SLIDER[1], { steps: 2 });
  await page.mouse.up();
}

/** It does not wait for the menu to be drawn, since no click may be lost however slow the frames are. */
export async function chooseFromMenu(page: Page, item: readonly [number, number]): Promise<void> {
  await page.mouse.click(...FILE_MENU);
  await page.mouse.click(...item);
}

/** A picture that has stopped changing. */
export async function still(page: Page): Promise<Buffer> {
  let last: Buffer = Buffer.alloc(0);
  await until("the picture is still", async () => {
    const before = last;
    last = await pixels(page, PICTURE);
    return last.equals(before) && warmth(last) > 0.005;
  });
  return last;
}

/** Each tab's kept work. */
export function keptWork(page: Page): Promise<string[]> {
  return page.evaluate(
    () =>
      new Promise<string[]>((resolve) => {
        const opening = indexedDB.open("shapewright");
        opening.onsuccess = (): void => {
          const reading = opening.result.transaction("work").objectStore("work").getAll();
          reading.onsuccess = (): void => resolve(reading.result.filter((value) => typeof value === "string"));
        };
      }),
  );
}

/** Waits for the browser to hold work with this in its text. */
export async function kept(page: Page, part: string): Promise<void> {
  await until(`work with ${part} is kept`, async () => (await keptWork(page)).some((work) => work.includes(part)));
}

/** An empty page of the site's origin. */
export async function ownPage(page: Page, hash = ""): Promise<void> {
  const body = '<link rel="icon" href="data:,"><body style="margin: 0"><canvas style="display: block"></canvas>';
  await page.route("/own.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("about:blank");
  await page.goto(`/own.html${hash}`);
}

async function mountWith(page: Page, options: Options): Promise<void> {
  await page.evaluate(
    async ([module, options]) => {
      const canvas = document.querySelector("canvas") as HTMLCanvasElement;
      if (options.panels) canvas.style.cssText += "width: 100vw; height: 100vh";
      const { mount } = await import(module);
      const onTitle = (title: string): string => (document.title = title);
      Object.assign(globalThis, { editor: await mount(canvas, { ...options, onTitle }) });
      canvas.focus();
    },
    ["/shapewright.js", options] as const,
  );
}

export async function mountAlone(page: Page): Promise<void> {
  await ownPage(page);
  await mountWith(page, {});
}

/** The editor as the site has it, with its calls at hand too. To do this again is to reload. */
export async function mountWhole(page: Page, hash = ""): Promise<void> {
  await ownPage(page, hash);
  await mountWith(page, { panels: true, links: true, memory: "shapewright" });
}
