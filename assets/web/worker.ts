// Runs the editor away from the page's own thread, which so stays live through a long load or bake.

import instantiate, { Page } from "./editor.js";
import { rasterize } from "./glyphs.js";
import { WorkStore } from "./memory.js";
import type { FromWorker, Input, NamedFile, News, Request, Start, ToWorker } from "./messages.js";

/** How long an edit may wait to be autosaved, in milliseconds. */
const KEEPING_DELAY = 250;
/** Frames would otherwise fill the memory while the page is held up, as by a dialog. */
const MAX_UNSHOWN_FRAMES = 3;
const UNRESTORED_NAME = "unrestored.json";

const canvas = new OffscreenCanvas(1, 1);
let page: Page | undefined;
let memory: WorkStore | undefined;
const earlyInput: Input[] = [];
let hasStopped = false;
let isFrameDue = false;
let unshownFrames = 0;
let isKeepingDue = false;
let frameTimer = 0;
let pollTimer = 0;
let lastState = "";
let onPicture: (() => void) | undefined;
/** Requests are answered one by one. */
let queue: Promise<void> = Promise.resolve();

function tell(message: FromWorker): void {
  postMessage(message);
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function stop(reason: string): void {
  if (!hasStopped) tell({ kind: "stopped", reason });
  hasStopped = true;
  page = undefined;
}

function wake(): void {
  if (!isFrameDue) requestAnimationFrame(() => withPage(draw));
  isFrameDue = true;
}

function complain(problem: string): void {
  console.error(problem);
  page?.show_problem(problem);
}

// `src/app/web` calls these.
Object.assign(globalThis, { shapewright: { wake, stop, complain, rasterize } });

function withPage(work: (page: Page) => void): void {
  try {
    if (page) work(page);
  } catch (error) {
    stop(messageOf(error));
  }
}

/** Replaces a timer. It sets none for a delay without end. */
function later(timer: number, delay: number, work: () => void): number {
  clearTimeout(timer);
  return Number.isFinite(delay) ? setTimeout(work, delay) : 0;
}

function draw(page: Page): void {
  isFrameDue = false;
  if (unshownFrames === MAX_UNSHOWN_FRAMES) return;
  const delay = page.draw();
  if (page.take_frame()) {
    const bitmap = canvas.transferToImageBitmap();
    postMessage({ kind: "frame", bitmap } satisfies FromWorker, [bitmap]);
    unshownFrames++;
  }
  if (delay === 0) wake();
  else frameTimer = later(frameTimer, delay, wake);
  pollDevice(page);
  passOnNews(page);
}

function pollDevice(page: Page): void {
  pollTimer = later(pollTimer, page.poll_device(), () => withPage(pollDevice));
}

function passOnNews(page: Page): void {
  const { activity, has_picture, file_requests, autosave_choice, canvas_state } = JSON.parse(page.news()) as News;
  const state = JSON.stringify([activity, canvas_state]);
  if (state !== lastState) tell({ kind: "state", activity, canvas_state });
  lastState = state;
  for (const request of file_requests) {
    if (request.kind === "choose") {
      tell(request);
    } else {
      memory?.forgetFiles();
      const name = request.path.slice(request.path.lastIndexOf("/") + 1);
      tell({ kind: "download", name, bytes: page.read(request.path) as Uint8Array<ArrayBuffer> });
    }
  }
  if (autosave_choice !== null) followChoice(page, autosave_choice).catch((error) => page.show_problem(messageOf(error)));
  if (has_picture) onPicture?.();
  if (memory && !isKeepingDue) {
    isKeepingDue = true;
    setTimeout(keep, KEEPING_DELAY);
  }
}

async function keep(): Promise<void> {
  isKeepingDue = false;
  const open = page;
  try {
    if (open) await memory?.keep(open.work(), (path) => open.read(path));
  } catch (error) {
    page?.show_problem(`This work will not survive a reload, so save it: ${messageOf(error)}`);
  }
}

async function download(): Promise<Response> {
  const response = await fetch(new URL("./editor.wasm.gzip", import.meta.url));
  if (!response.ok || !response.body) throw new Error(`cannot download the editor: status ${response.status}`);
  const total = Number(response.headers.get("Content-Length"));
  let received = 0;
  const counter = new TransformStream<Uint8Array<ArrayBuffer>, BufferSource>({
    transform(chunk, out): void {
      received += chunk.length;
      tell({ kind: "progress", received, total });
      out.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
}

/** Waits until every edit is decided, and all that a load has started is over. */
async function finish(page: Page): Promise<void> {
  while (page.settle()) {
    passOnNews(page);
    await new Promise((resolve) => setTimeout(resolve));
  }
  passOnNews(page);
  wake();
}

/** Waits as `finish` does, and throws if any of it failed. */
async function settle(page: Page): Promise<void> {
  await finish(page);
  const problem = page.take_problem();
  if (problem !== undefined) throw new Error(problem);
}

async function showUnrestored(page: Page, kept: WorkStore): Promise<void> {
  page.show_unrestored((await kept.unrestored())[0]?.problem);
  wake();
}

async function discardUnrestored(page: Page, most: number): Promise<void> {
  if (!memory) return;
  for (const { slot } of (await memory.unrestored()).slice(0, most)) await memory.discard(slot);
  // What was restored of it may now be kept nowhere.
  memory.startFrom(undefined);
  await showUnrestored(page, memory);
}

async function followChoice(page: Page, choice: "download" | "discard"): Promise<void> {
  if (choice === "discard") return discardUnrestored(page, 1);
  const text = (await memory?.unrestored())?.[0]?.text;
  if (text !== undefined) tell({ kind: "download", name: UNRESTORED_NAME, bytes: new TextEncoder().encode(text) });
}

async function recall(page: Page, name: string, own: string | null): Promise<WorkStore | undefined> {
  try {
    const opened = await WorkStore.open(name);
    opened.onSlot = (slot): void => tell({ kind: "slot", slot });
    const work = await opened.recall(own, (path, bytes) => page.store_file(path, bytes));
    if (work !== undefined) await opened.conclude(page.restore(work));
    opened.startFrom(page.work());
    if (await opened.tidy()) page.show_notice("More unsaved work is kept; open another tab to see it");
    await showUnrestored(page, opened);
    return opened;
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    page.show_problem(`Work will not survive a reload here: ${messageOf(error)}`);
    return undefined;
  }
}

async function start(wanted: Start): Promise<void> {
  await instantiate({ module_or_path: download() });
  const opened = await Page.open(canvas, wanted.panels, wanted.address, navigator.userAgent);
  if (wanted.memory !== undefined) memory = await recall(opened, wanted.memory, wanted.slot);
  if (wanted.first_screen) opened.offer_start();
  page = opened;
  earlyInput.splice(0).forEach(take);
  // A canvas that is hidden or empty gets no picture, and must not hold up the page that waits for this.
  await new Promise<void>((resolve) => {
    onPicture = resolve;
    setTimeout(resolve, 2000);
    isFrameDue = false;
    wake();
  });
}

/** Adds files to the editor's in-memory files, and returns their paths. */
async function storeFiles(page: Page, files: NamedFile[]): Promise<string[]> {
  const contents = await Promise.all(files.map(({ bytes }) => new Blob([bytes]).arrayBuffer()));
  // Which files are in use is known only once all loading is over.
  await finish(page);
  files.forEach(({ name }, index) => page.receive(name, new Uint8Array(contents[index] ?? [])));
  memory?.forgetFiles();
  return page.store_received();
}

/** Takes files that the user dropped or chose. The panels show any failure. */
async function receive(page: Page, kind: "dropped" | "chosen", files: NamedFile[]): Promise<void> {
  let paths: string[] = [];
  try {
    paths = await storeFiles(page, files);
  } catch (error) {
    page.show_problem(`cannot read ${files.map((file) => file.name).join(", ")}: ${messageOf(error)}`);
  }
  page[kind](paths);
  wake();
}

async function followLink(page: Page, payload: string): Promise<void> {
  try {
    page.follow_link(await storeFiles(page, [{ name: "link.json", bytes: new Blob([page.text_in_link(payload)]) }]));
  } catch (error) {
    page.show_problem(messageOf(error));
  }
  wake();
}

async function answer(request: Request): Promise<unknown> {
  if (request.kind === "start") return start(request);
  if (!page) throw new Error("the editor has stopped");
  if (request.kind === "dropped" || request.kind === "chosen") return receive(page, request.kind, request.files);
  if (request.kind === "link") return followLink(page, request.shape);
  if (request.kind === "unrestored") return ((await memory?.unrestored()) ?? []).map(({ problem, text }) => ({ problem, text }));
  if (request.kind === "discard_unrestored") return discardUnrestored(page, Infinity);
  if (request.kind === "load") {
    page.load(await storeFiles(page, request.files));
    return settle(page);
  }
  await finish(page);
  page.take_problem();
  const value: unknown = JSON.parse(page.call(JSON.stringify(request)));
  await settle(page);
  if (request.kind !== "bake") return value;
  const { paths, warnings } = value as { paths: string[]; warnings: string[] };
  const [glb, ...lods] = paths.map((path) => page?.read(path));
  return { glb, lods, warnings };
}

function take(input: Input): void {
  if (!page) {
    if (input.kind === "size") earlyInput.push(input);
    return;
  }
  withPage((page) => page.input(JSON.stringify(input)));
  wake();
}

onmessage = ({ data }: MessageEvent<ToWorker>): void => {
  if ("input" in data) return take(data.input);
  if ("shown" in data) return unshownFrames-- === MAX_UNSHOWN_FRAMES ? wake() : undefined;
  queue = queue.then(async () => {
    try {
      tell({ kind: "answer", id: data.id, value: await answer(data.request) });
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) stop(error.message);
      tell({ kind: "refusal", id: data.id, problem: messageOf(error) });
    }
  });
};

// Background work that runs out of memory ends here.
onerror = (event: ErrorEvent): void => stop(event.message ?? String(event));
onunhandledrejection = (event: PromiseRejectionEvent): void => stop(messageOf(event.reason));
