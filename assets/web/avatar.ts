// An avatar creator made of plain HTML controls, which hands its result to three.js or downloads it.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { download } from "./files.js";
import { type Shapewright, mount } from "./shapewright.js";

const NONE = "none";
const status = document.querySelector("#status") as HTMLElement;

function complain(error: Error): void {
  status.textContent = error.message;
}

function row(name: string, control: HTMLElement): HTMLElement {
  const label = document.createElement("label");
  label.append(name.replaceAll("_", " "), control);
  return label;
}

function input(properties: Record<string, string>, change: (value: string) => Promise<void>): HTMLElement {
  const control = Object.assign(document.createElement("input"), properties);
  control.oninput = (): Promise<void> => change(control.value).catch(complain);
  return control;
}

function list(options: string[], chosen: string, change: (option: string) => Promise<void>): HTMLElement {
  const control = document.createElement("select");
  control.append(...options.map((option) => new Option(option.replaceAll("_", " "), option, false, option === chosen)));
  control.onchange = (): Promise<void> => change(control.value).catch(complain);
  return control;
}

function fill(id: string, rows: HTMLElement[]): void {
  const fields = document.getElementById(id) as HTMLElement;
  const focused = [...fields.children].findIndex((child) => child.contains(document.activeElement));
  fields.replaceChildren(fields.firstElementChild as Element, ...rows);
  fields.children[focused]?.querySelector<HTMLElement>("input, select")?.focus();
}

async function listColors(editor: Shapewright): Promise<void> {
  const rows = (await editor.colors()).map(({ name, color }) =>
    row(name, input({ type: "color", value: color }, (value) => editor.setColor(name, value))),
  );
  fill("colors", rows);
}

/** One choice can change others, as a dress does, so all of them are listed again after each. */
async function listWardrobe(editor: Shapewright): Promise<void> {
  const choices = (await editor.wardrobe()).map(({ parts, shown, optional }) => {
    const wear = async (chosen: string): Promise<void> => {
      if (chosen === NONE) await Promise.all(parts.map((part) => editor.setShown(part, false)));
      else await editor.setShown(chosen, true);
      await listWardrobe(editor);
    };
    return row(parts[0]?.split("_")[0] ?? "", list(optional || shown === null ? [NONE, ...parts] : parts, shown ?? NONE, wear));
  });
  fill("wardrobe", choices);
  await listColors(editor);
}

async function listControls(editor: Shapewright): Promise<void> {
  const sliders = await editor.sliders();
  const ranges = sliders.filter((slider) => slider.group === sliders[0]?.group).map(({ name, min, max, value }) => {
    const range = { type: "range", min: `${min}`, max: `${max}`, step: "0.01", value: `${value}` };
    return row(name, input(range, (moved) => editor.setSlider(name, moved)));
  });
  fill("body", ranges);

  const clips = await editor.clips();
  const playing = clips.find((clip) => clip.playing)?.name ?? "";
  fill("motion", [row("clip", list(clips.map((clip) => clip.name), playing, editor.play))]);
  await listWardrobe(editor);
}

let renderer: THREE.WebGLRenderer | undefined;

/** From here on it is any three.js program. */
async function showInThree(glb: Uint8Array<ArrayBuffer>, clipName: string | undefined): Promise<void> {
  const { scene: avatar, animations } = await new GLTFLoader().parseAsync(glb.buffer, "");
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(1, 2, 2);
  const scene = new THREE.Scene().add(avatar, sun, new THREE.HemisphereLight(0xffffff, 0x605550, 1.6));
  scene.add(new THREE.GridHelper(8, 16, 0x8899aa, 0x556070));
  scene.background = new THREE.Color(0x2a3340);
  const camera = new THREE.PerspectiveCamera(35, 1);
  camera.position.set(1.4, 1.4, 3.4);
  camera.lookAt(0, 0.9, 0);

  const mixer = new THREE.AnimationMixer(avatar);
  const clip = animations.find((clip) => clip.name === clipName);
  if (clip) mixer.clipAction(clip).play();
  renderer ??= new THREE.WebGLRenderer({ canvas: document.querySelector("#game") as HTMLCanvasElement, antialias: true });
  renderer.setAnimationLoop((milliseconds) => {
    mixer.setTime(milliseconds / 1000);
    renderer?.render(scene, camera);
  });
  const dialog = document.querySelector("dialog") as HTMLDialogElement;
  dialog.onclose = (): void => renderer?.setAnimationLoop(null);
  dialog.showModal();
}

async function bake(editor: Shapewright): Promise<Uint8Array<ArrayBuffer>> {
  status.textContent = "Baking…";
  const { glb, warnings } = await editor.bake({ keep: ["blink"] });
  warnings.forEach((warning) => console.warn(warning));
  status.textContent = `Baked ${(glb.length / 1e6).toFixed(1)} MB.`;
  return glb;
}

function enable(selector: string, act: () => Promise<void>): void {
  const button = document.querySelector(selector) as HTMLButtonElement;
  button.onclick = (): Promise<void> => act().catch(complain);
  button.disabled = false;
}

async function start(): Promise<void> {
  const editor = await mount(document.querySelector("#creator") as HTMLCanvasElement, {
    onProgress: (received) => (status.textContent = `Loading: ${(received / 1e6).toFixed(1)} MB`),
    onStop: (reason) => (status.textContent = reason),
  });
  await listControls(editor);
  enable("#use", async () => showInThree(await bake(editor), (await editor.clips()).find((clip) => clip.playing)?.name));
  enable("#download", async () => download("avatar.glb", await bake(editor)));
  status.textContent = "Drag the picture to turn it.";
}

start().catch(complain);
