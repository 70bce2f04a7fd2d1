// What passes between the page and its worker. `src/app/web` has the other side of `Input`, `Call` and `News`.

/** Positions are in CSS pixels, from the canvas's top left corner. */
export type Input =
  | { kind: "size"; pixels: [number, number]; scale: number }
  | { kind: "modifiers"; alt: boolean; ctrl: boolean; shift: boolean; meta: boolean }
  | { kind: "move"; x: number; y: number }
  | { kind: "button"; x: number; y: number; button: number; pressed: boolean }
  | { kind: "touch"; x: number; y: number; id: number; phase: "start" | "move" | "end" }
  | { kind: "wheel"; x: number; y: number; lines: boolean }
  | { kind: "key"; key: string; pressed: boolean; repeat: boolean }
  | { kind: "text" | "paste"; text: string }
  | { kind: "leave" | "copy" | "cut" | "blur" };

export type Call =
  | { kind: "sliders" | "colors" | "wardrobe" | "clips" | "shape" | "warnings" }
  | { kind: "set_slider"; name: string; value: number }
  | { kind: "set_color"; name: string; color: string | null }
  | { kind: "set_shown"; part: string; shown: boolean }
  | { kind: "play"; clip: string | null }
  | { kind: "set_shape"; text: string }
  | { kind: "bake"; keep: string[]; levels: number; atlas: boolean; include_from: string[] };

/** What the panels ask of the page. */
export interface CanvasState {
  title: string;
  cursor: string;
  takes_text: boolean;
  copied: string | null;
}

export interface News {
  activity: string | null;
  has_picture: boolean;
  file_requests: ({ kind: "choose" } | { kind: "download"; path: string })[];
  /** What the user wants done with work that could not be restored. */
  autosave_choice: "download" | "discard" | null;
  canvas_state: CanvasState;
}

/** Kept work that could not be restored whole. It stays kept until it is discarded. */
export interface Unrestored {
  problem: string;
  /** The text of its shape or scene file. */
  text: string;
}

export interface NamedFile {
  /** It may have folders in it, such as `textures/skin.png`. */
  name: string;
  bytes: Blob | BufferSource;
}

export interface Start {
  kind: "start";
  panels: boolean;
  first_screen: boolean;
  /** The name of the database that keeps unsaved work. */
  memory: string | undefined;
  /** The slot of that database that this tab last used. */
  slot: string | null;
  address: string | undefined;
}

export type Request =
  | Start
  | Call
  | { kind: "load" | "dropped" | "chosen"; files: NamedFile[] }
  | { kind: "link"; shape: string }
  | { kind: "unrestored" }
  | { kind: "discard_unrestored" };

export type ToWorker = { input: Input } | { shown: "frame" } | { id: number; request: Request };

export type FromWorker =
  | { kind: "answer"; id: number; value: unknown }
  | { kind: "refusal"; id: number; problem: string }
  | { kind: "progress"; received: number; total: number }
  | { kind: "state"; activity: string | null; canvas_state: CanvasState }
  | { kind: "frame"; bitmap: ImageBitmap }
  | { kind: "slot"; slot: string }
  | { kind: "choose" }
  | { kind: "download"; name: string; bytes: Uint8Array<ArrayBuffer> }
  | { kind: "stopped"; reason: string };
