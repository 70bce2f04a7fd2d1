// Forwards a canvas's size, pointer and keyboard events to the worker.

import type { Input } from "./messages.js";

type Send = (input: Input) => void;

/** The editor's own shortcuts with Ctrl or Cmd. The browser keeps the rest. */
const SHORTCUTS = "abemosyz";
/** Finer screens would cost more in speed than they show. */
const FINEST_SCALE = 2;

/** Windows reports AltGr, which types letters such as € and ś, as Ctrl with Alt. */
function held(event: MouseEvent | KeyboardEvent): { alt: boolean; ctrl: boolean } {
  const isTyping = event.getModifierState("AltGraph");
  return { alt: event.altKey && !isTyping, ctrl: event.ctrlKey && !isTyping };
}

function sendModifiers(event: MouseEvent | KeyboardEvent, send: Send): void {
  const { alt, ctrl } = held(event);
  send({ kind: "modifiers", alt, ctrl, shift: event.shiftKey, meta: event.metaKey });
}

export function forwardSize(canvas: HTMLCanvasElement, send: Send, signal: AbortSignal): void {
  const measure = (): void => {
    const scale = Math.min(devicePixelRatio, FINEST_SCALE);
    const pixels: [number, number] = [Math.round(canvas.clientWidth * scale), Math.round(canvas.clientHeight * scale)];
    send({ kind: "size", pixels, scale });
  };
  // Otherwise a canvas with no size in its style would follow its own pixels, and grow without end.
  canvas.style.contain = "size";
  canvas.style.containIntrinsicSize = `${canvas.width}px ${canvas.height}px`;
  const observer = new ResizeObserver(measure);
  observer.observe(canvas);
  addEventListener("resize", measure, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
}

export function forwardPointer(canvas: HTMLCanvasElement, send: Send, signal: AbortSignal): void {
  const follow = (event: PointerEvent, phase: "start" | "move" | "end"): void => {
    const { offsetX: x, offsetY: y } = event;
    const isFinger = event.pointerType === "touch";
    sendModifiers(event, send);
    if (phase === "start") canvas.setPointerCapture(event.pointerId);
    if (isFinger) send({ kind: "touch", x, y, id: event.pointerId, phase });
    if (!event.isPrimary) return;
    send({ kind: "move", x, y });
    if (phase !== "move") send({ kind: "button", x, y, button: Math.max(event.button, 0), pressed: phase === "start" });
    if (isFinger && phase === "end") send({ kind: "leave" });
  };
  const scroll = (event: WheelEvent): void => {
    event.preventDefault();
    sendModifiers(event, send);
    send({ kind: "wheel", x: event.deltaX, y: event.deltaY, lines: event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL });
  };
  canvas.style.touchAction = "none";
  canvas.addEventListener("pointerdown", (event) => follow(event, "start"), { signal });
  canvas.addEventListener("pointermove", (event) => follow(event, "move"), { signal });
  canvas.addEventListener("pointerup", (event) => follow(event, "end"), { signal });
  canvas.addEventListener("pointercancel", (event) => follow(event, "end"), { signal });
  canvas.addEventListener("mouseleave", () => send({ kind: "leave" }), { signal });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  canvas.addEventListener("wheel", scroll, { signal, passive: false });
}

/** Returns a field out of sight, which brings up a phone's keyboard and composes text while it has the focus. */
export function forwardKeys(canvas: HTMLCanvasElement, send: Send, signal: AbortSignal): HTMLInputElement {
  const field = Object.assign(document.createElement("input"), { tabIndex: -1, autocapitalize: "off" });
  field.ariaLabel = "Text for the editor";
  // A phone zooms in on a field with a smaller font.
  field.style.cssText = "position: fixed; top: 0; left: 0; width: 1px; height: 1px; opacity: 0; font-size: 16px";
  document.body.append(field);
  signal.addEventListener("abort", () => field.remove());

  const follow = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    const pressed = event.type === "keydown";
    const isCommand = held(event).ctrl || event.metaKey;
    const isLetter = [...event.key].length === 1;
    sendModifiers(event, send);
    send({ kind: "key", key: event.key, pressed, repeat: event.repeat });
    if (!pressed) return;
    if (isCommand) {
      const letter = event.key.toLowerCase();
      if (isLetter && SHORTCUTS.includes(letter)) event.preventDefault();
      if (letter === "c" || letter === "x") send({ kind: letter === "c" ? "copy" : "cut" });
    } else if (event.target === canvas && isLetter) {
      event.preventDefault();
      send({ kind: "text", text: event.key });
    } else if (event.target === field && event.key === "Tab") {
      event.preventDefault();
    }
  };
  const takeText = (event: Event): void => {
    if (event instanceof InputEvent && event.isComposing) return;
    if (field.value) send({ kind: "text", text: field.value });
    field.value = "";
  };
  const paste = (event: ClipboardEvent): void => {
    event.preventDefault();
    send({ kind: "paste", text: event.clipboardData?.getData("text") ?? "" });
  };
  const leave = (event: FocusEvent): void => {
    if (event.relatedTarget !== canvas && event.relatedTarget !== field) send({ kind: "blur" });
  };
  canvas.tabIndex = 0;
  const targets: HTMLElement[] = [canvas, field];
  for (const target of targets) {
    target.addEventListener("keydown", follow, { signal });
    target.addEventListener("keyup", follow, { signal });
    target.addEventListener("blur", leave, { signal });
  }
  field.addEventListener("input", takeText, { signal });
  field.addEventListener("compositionend", takeText, { signal });
  field.addEventListener("paste", paste, { signal });
  // A click from one text box to the next must leave the focus with the field.
  canvas.addEventListener("mousedown", (event) => document.activeElement === field && event.preventDefault(), { signal });
  return field;
}
