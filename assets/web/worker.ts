// Runs the editor away from the page's own thread, which so stays live through a long load or bake.

import instantiate, { Page } from "./editor.js";
import { Memory } from "./memory.js";
import type { FromWorker, Input, NamedFile, News, Request, Start, ToWorker } from "./messages.js";

/** How long work may go unkept, in milliseconds. */
const KEEPING_DELAY = 250;

let page: Page | undefined;
let memory: Memory | undefined;
const earlyInput: Input[] = [];
let hasStopped = false;
let isFrameDue = false;
let isKeepingDue = false;
let frameTimer = 0;
let glanceTimer = 0;
let lastState = "";
let onPicture: (() => void) | undefined;
/** Requests are answered one by one. */
let queue: Promise<void> = Promise.resolve();

function tell(message: FromWorker): void {
  postMessage(message);
}

function wordsOf(error: unknown): string {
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

// `src/web/mod.rs` calls these.
Object.assign(globalThis, { shapewright: { wake, stop, complain } });

function withPage(work: (page: Page) => void): void {
  try {
    if (page) work(page);
  } catch (error) {
    stop(wordsOf(error));
  }
}

/** Replaces a timer. It sets none for a delay without end. */
function later(timer: number, delay: number, work: () => void): number {
  clearTimeout(timer);
  return Number.isFinite(delay) ? setTimeout(work, delay) : 0;
}

function draw(page: Page): void {
  isFrameDue = false;
  const delay = page.draw();
  if (delay === 0) wake();
  else frameTimer = later(frameTimer, delay, wake);
  glance(page);
  passOnNews(page);
}

function glance(page: Page): void {
  glanceTimer = later(glanceTimer, page.glance(), () => withPage(glance));
}

function passOnNews(page: Page): void {
  const { activity, has_picture, errands, wishes } = JSON.parse(page.news()) as News;
  const state = JSON.stringify([activity, wishes]);
  if (state !== lastState) tell({ kind: "state", activity, wishes });
  lastState = state;
  for (const errand of errands) {
    if (errand.kind === "choose") {
      tell(errand);
    } else {
      memory?.forgetFiles();
      const name = errand.path.slice(errand.path.lastIndexOf("/") + 1);
      tell({ kind: "download", name, bytes: page.read(errand.path) as Uint8Array<ArrayBuffer> });
    }
  }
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
    page?.show_problem(`This work will not survive a reload, so save it: ${wordsOf(error)}`);
  }
}

async function download(): Promise<Response> {
  const response = await fetch(new URL("editor.wasm.gzip", import.meta.url));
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

/** Waits for all that an edit or a load has started, and throws if any of it failed. */
async function settle(page: Page): Promise<void> {
  while (page.settle()) {
    passOnNews(page);
    await new Promise((resolve) => setTimeout(resolve));
  }
  wake();
  const problem = page.take_problem();
  if (problem !== undefined) throw new Error(problem);
}

async function recall(page: Page, name: string): Promise<Memory | undefined> {
  let opened: Memory | undefined;
  try {
    opened = await Memory.open(name);
    const work = await opened.recall((path, bytes) => page.shelve(path, bytes));
    if (work !== undefined) {
      page.reopen(work);
      await settle(page);
      page.restore(work);
    }
  } catch (error) {
    const what = opened ? "The last work could not be opened" : "Work will not survive a reload here";
    page.show_problem(`${what}: ${wordsOf(error)}`);
  }
  opened?.startFrom(page.work());
  return opened;
}

async function start(wanted: Start): Promise<void> {
  await instantiate({ module_or_path: download() });
  const opened = await Page.open(wanted.canvas, wanted.panels, wanted.address);
  if (wanted.memory !== undefined) memory = await recall(opened, wanted.memory);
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

async function shelve(page: Page, files: NamedFile[]): Promise<string[]> {
  for (const { name, bytes } of files) {
    page.shelve(name, new Uint8Array(await new Blob([bytes]).arrayBuffer()));
  }
  memory?.forgetFiles();
  return files.map((file) => file.name);
}

/** The user's own files, whose failures are for the panels to show. */
async function receive(page: Page, kind: "dropped" | "chosen", files: NamedFile[]): Promise<void> {
  let paths: string[] = [];
  try {
    paths = await shelve(page, files);
  } catch (error) {
    page.show_problem(`cannot read ${files.map((file) => file.name).join(", ")}: ${wordsOf(error)}`);
  }
  page[kind](paths);
  wake();
}

async function answer(request: Request): Promise<unknown> {
  if (request.kind === "start") return start(request);
  if (!page) throw new Error("the editor has stopped");
  if (request.kind === "dropped" || request.kind === "chosen") return receive(page, request.kind, request.files);
  if (request.kind === "link") {
    page.follow_link(request.shape);
    return wake();
  }
  page.take_problem();
  if (request.kind === "load") {
    page.load(await shelve(page, request.files));
    return settle(page);
  }
  const value: unknown = JSON.parse(page.call(JSON.stringify(request)));
  await settle(page);
  if (request.kind !== "bake") return value;
  const { path, warnings } = value as { path: string; warnings: string[] };
  return { glb: page.read(path), warnings };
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
  queue = queue.then(async () => {
    try {
      tell({ kind: "answer", id: data.id, value: await answer(data.request) });
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) stop(error.message);
      tell({ kind: "refusal", id: data.id, problem: wordsOf(error) });
    }
  });
};

// Background work that runs out of memory ends here.
onerror = (event: ErrorEvent): void => stop(event.message ?? String(event));
onunhandledrejection = (event: PromiseRejectionEvent): void => stop(wordsOf(event.reason));
