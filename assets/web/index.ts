// The whole editor, filling a page.

import { download } from "./files.js";
import { WorkStore } from "./memory.js";
import { NoWebGpu, mount } from "./shapewright.js";
import { rememberedSlot } from "./tab.js";

const MEMORY = "shapewright";

function element<T extends HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

/** Shows one of the sections that cover the canvas, or none. */
function cover(id: "loading" | "unsupported" | "stopped" | null, detail = ""): void {
  for (const section of document.querySelectorAll<HTMLElement>("section")) section.hidden = section.id !== id;
  if (id !== null) element(`#${id} .detail`).textContent = detail;
}

function showProgress(received: number, total: number): void {
  const bar = element<HTMLProgressElement>("progress");
  if (received < total) bar.value = received / total;
  else bar.removeAttribute("value");
  cover("loading", received === total ? "Starting…" : `Downloading the editor: ${(received / 1e6).toFixed(1)} MB`);
}

function showActivity(activity: string | null): void {
  element("#busy").hidden = activity === null;
  element("#busy span").textContent = `${activity}…`;
}

element("#reload").onclick = (): void => location.reload();
element("#download").onclick = async (): Promise<void> => {
  const slot = rememberedSlot(MEMORY);
  const text = slot === null ? undefined : await (await WorkStore.open(MEMORY)).textOf(slot);
  if (text === undefined) cover("stopped", "This tab has no work kept.");
  else download("kept.json", text);
};
element("#afresh").onclick = async (): Promise<void> => {
  const slot = rememberedSlot(MEMORY);
  if (slot !== null) await (await WorkStore.open(MEMORY)).discard(slot);
  location.reload();
};

try {
  await mount(element<HTMLCanvasElement>("canvas"), {
    panels: true,
    firstScreen: true,
    memory: MEMORY,
    links: true,
    onProgress: showProgress,
    onActivity: showActivity,
    onTitle: (title) => (document.title = title || document.title),
    onStop: (reason) => cover("stopped", reason),
  });
  cover(null);
  element("canvas").focus();
} catch (error) {
  cover(error instanceof NoWebGpu ? "unsupported" : "stopped", (error as Error).message);
}
