// Shapewright on a canvas of your own page. `docs/web.md` has an example.

import { asCount, asFlag, asNumber, asText, asTextOrNull, asTexts } from "./arguments.js";
import { WorkerConnection } from "./connection.js";
import { choose, download, dropped, named } from "./files.js";
import { forwardKeys, forwardPointer, forwardSize } from "./input.js";
import type { NamedFile, Request, Unrestored, CanvasState } from "./messages.js";
import { rememberSlot, takeSlot } from "./tab.js";

export type { NamedFile, Unrestored };

export interface Options {
  /** Whether the whole editor shows, with its menus and panels. By default it is the character alone. */
  panels?: boolean;
  /** With the panels, whether a first screen asks what to start from when there is no work to go on with. */
  firstScreen?: boolean;
  /** Aborting it destroys the editor. If that has not yet started, `mount` rejects with the signal's reason. */
  signal?: AbortSignal;
  /** A name under which the browser keeps unsaved work, and gives it back on the next visit. Give each editor of a page its own. */
  memory?: string;
  /** Whether the page's address may carry a shape of the figure, as `#shape=`, and the File menu offers such links. */
  links?: boolean;
  /** The bytes of the editor that have come so far, and their total, which is 0 if the server does not say. */
  onProgress?(received: number, total: number): void;
  /** What slow work is under way, or `null` once it is over. */
  onActivity?(activity: string | null): void;
  /** The name of what is open, marked if it is unsaved. */
  onTitle?(title: string): void;
  /** The editor cannot go on, as when the graphics device is lost or memory runs out. */
  onStop?(reason: string): void;
}

export interface Slider {
  name: string;
  group: string | null;
  min: number;
  max: number;
  value: number;
}

export interface MaterialColor {
  name: string;
  /** Such as `#2a6f97`. */
  color: string;
}

/** Parts of which one is worn at a time. */
export interface Choice {
  parts: string[];
  shown: string | null;
  /** Whether it is common to wear none of them. */
  optional: boolean;
}

export interface Clip {
  name: string;
  seconds: number;
  playing: boolean;
}

export interface BakeOptions {
  /** Whether it becomes one mesh with one material. */
  atlas?: boolean;
  /** Patterns for the sliders that stay live. */
  keep?: string[];
  /** How many levels of detail are written, the full one included. */
  levels?: number;
  /** Folders of the loaded files that images may come from, besides the model's own and its texture folders. */
  includeFrom?: string[];
}

export interface Baked {
  glb: Uint8Array<ArrayBuffer>;
  /** Each coarser level of detail, as a file of its own. */
  lods: Uint8Array<ArrayBuffer>[];
  warnings: string[];
}

/** Calls are carried out in the order that they are made. One that fails rejects with a message, and changes nothing. */
export interface Shapewright {
  /** Opens a model, a shape or a scene with the files that it names, in place of whatever is open. Files of motion are added. Gives the warnings. */
  load(files: Iterable<File | NamedFile>): Promise<string[]>;
  sliders(): Promise<Slider[]>;
  /** The value may be a number's text, as an input has it. */
  setSlider(name: string, value: number | string): Promise<void>;
  /** The colours of the materials that are shown. */
  colors(): Promise<MaterialColor[]>;
  /** For a material or a part, as `#2a6f97`, `red` or `rgb(42, 111, 151)`. `null` gives it back its own. */
  setColor(name: string, color: string | null): Promise<void>;
  wardrobe(): Promise<Choice[]>;
  /** Showing one part of a choice hides the others. */
  setShown(part: string, shown: boolean): Promise<void>;
  clips(): Promise<Clip[]>;
  /** `null` is the rest pose. */
  play(clip: string | null): Promise<void>;
  /** The text of a shape file. */
  shape(): Promise<string>;
  /** Puts the text of a shape file on the open model, whatever its target. Gives the warnings. */
  setShape(text: string): Promise<string[]>;
  bake(options?: BakeOptions): Promise<Baked>;
  /** The kept work that could not be restored whole. */
  unrestored(): Promise<Unrestored[]>;
  discardUnrestored(): Promise<void>;
  /** Frees all that it holds. Its canvas can then be mounted again. */
  destroy(): void;
}

/** What `mount` rejects with in a browser that cannot draw. */
export class NoWebGpu extends Error {
  constructor() {
    super(isSecureContext ? "This browser does not offer WebGPU." : "WebGPU needs a page on https, or on localhost.");
  }
}

const LINK = "#shape=";

/** The latest mount on each canvas. It settles once that has started, or has failed to. */
const mounts = new WeakMap<HTMLCanvasElement, Promise<Shapewright | undefined>>();

function followDrops(canvas: HTMLCanvasElement, line: WorkerConnection): void {
  const drop = async (event: DragEvent): Promise<void> => {
    event.preventDefault();
    if (event.dataTransfer) await line.ask({ kind: "dropped", files: await dropped(event.dataTransfer) });
  };
  canvas.addEventListener("dragover", (event) => event.preventDefault(), { signal: line.signal });
  canvas.addEventListener("drop", drop, { signal: line.signal });
}

async function followLink(line: WorkerConnection): Promise<void> {
  if (!location.hash.startsWith(LINK)) return;
  const shape = new URLSearchParams(location.hash.slice(1)).get("shape") ?? "";
  // Otherwise a reload would open the link again, over the edits.
  history.replaceState(history.state, "", location.pathname + location.search);
  await line.ask({ kind: "link", shape });
}

/** Shows the built-in figure on a canvas, at the size that the page's style gives it. It replaces any editor that is there. */
export function mount(canvas: HTMLCanvasElement, options: Options = {}): Promise<Shapewright> {
  const mounted = Promise.resolve(mounts.get(canvas)).then((earlier) => {
    earlier?.destroy();
    return start(canvas, options);
  });
  if (canvas instanceof HTMLCanvasElement) mounts.set(canvas, mounted.catch(() => undefined));
  return mounted;
}

async function start(canvas: HTMLCanvasElement, options: Options): Promise<Shapewright> {
  // The worker sends each frame over, since a canvas that is handed to a worker can never be had back.
  const screen = canvas instanceof HTMLCanvasElement ? canvas.getContext("bitmaprenderer") : null;
  if (!screen) throw new TypeError("mount needs a canvas that nothing else draws on");
  const { gpu } = navigator as { gpu?: { requestAdapter(): Promise<unknown> } };
  if (!(await gpu?.requestAdapter())) throw new NoWebGpu();

  const { panels = false, firstScreen = false, memory, links = false, signal } = options;
  signal?.throwIfAborted();
  let field: HTMLInputElement | undefined;
  const applyState = (state: CanvasState): void => {
    canvas.style.cursor = state.cursor;
    options.onTitle?.(state.title);
    if (state.takes_text && document.activeElement === canvas) field?.focus({ preventScroll: true });
    if (!state.takes_text && document.activeElement === field) canvas.focus({ preventScroll: true });
    const { copied } = state;
    if (copied !== null) navigator.clipboard.writeText(copied).catch(() => prompt("Copy this:", copied));
  };
  let slot = memory === undefined ? null : takeSlot(memory);
  const line: WorkerConnection = new WorkerConnection(async (message) => {
    if (message.kind === "frame") screen.transferFromImageBitmap(message.bitmap);
    if (message.kind === "slot") slot = message.slot;
    if (message.kind === "progress") options.onProgress?.(message.received, message.total);
    if (message.kind === "stopped") options.onStop?.(message.reason);
    if (message.kind === "download") download(message.name, message.bytes);
    if (message.kind === "choose") await line.ask({ kind: "chosen", files: await choose() });
    if (message.kind === "state") {
      options.onActivity?.(message.activity);
      applyState(message.canvas_state);
    }
  });
  const destroy = (): void => line.end("the editor was destroyed");
  signal?.addEventListener("abort", destroy, { signal: line.signal });
  if (memory !== undefined) {
    const leave = (): void => rememberSlot(memory, slot);
    addEventListener("pagehide", leave, { signal: line.signal });
    line.signal.addEventListener("abort", leave);
  }
  forwardSize(canvas, line.send, line.signal);
  forwardPointer(canvas, line.send, line.signal);
  if (panels) {
    field = forwardKeys(canvas, line.send, line.signal);
    followDrops(canvas, line);
  }
  const address = links ? location.href.split("#")[0] : undefined;
  try {
    const first_screen = firstScreen && !(links && location.hash.startsWith(LINK));
    await line.ask({ kind: "start", panels, first_screen, memory, slot, address });
  } catch (error) {
    line.end("the editor did not start");
    throw signal?.aborted ? signal.reason : error;
  }
  if (links) {
    addEventListener("hashchange", () => followLink(line), { signal: line.signal });
    await followLink(line);
  }

  const withWarnings = async (request: Request): Promise<string[]> =>
    (await Promise.all([line.ask(request), line.ask<string[]>({ kind: "warnings" })]))[1];
  return {
    load: async (files) => withWarnings({ kind: "load", files: [...files].map(named) }),
    sliders: () => line.ask({ kind: "sliders" }),
    setSlider: async (name, value) =>
      line.ask({ kind: "set_slider", name: asText("a slider's name", name), value: asNumber(`the value of "${name}"`, value) }),
    colors: () => line.ask({ kind: "colors" }),
    setColor: async (name, color) =>
      line.ask({ kind: "set_color", name: asText("a material's name", name), color: asTextOrNull("a colour", color) }),
    wardrobe: () => line.ask({ kind: "wardrobe" }),
    setShown: async (part, shown) =>
      line.ask({ kind: "set_shown", part: asText("a part's name", part), shown: asFlag("whether it is shown", shown) }),
    clips: () => line.ask({ kind: "clips" }),
    play: async (clip) => line.ask({ kind: "play", clip: asTextOrNull("a clip's name", clip) }),
    shape: () => line.ask({ kind: "shape" }),
    setShape: async (text) => withWarnings({ kind: "set_shape", text: asText("a shape", text) }),
    bake: async ({ keep = [], levels = 1, atlas = false, includeFrom = [], ...unknown } = {}) => {
      const baked = await line.ask<Baked>({
        kind: "bake",
        keep: asTexts("keep", keep),
        levels: asCount("levels", levels),
        atlas: asFlag("atlas", atlas),
        include_from: asTexts("includeFrom", includeFrom),
      });
      baked.warnings.push(...Object.keys(unknown).map((name) => `there is no option "${name}", so it is ignored`));
      return baked;
    },
    unrestored: () => line.ask({ kind: "unrestored" }),
    discardUnrestored: () => line.ask({ kind: "discard_unrestored" }),
    destroy,
  };
}
