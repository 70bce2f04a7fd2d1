// No ordinary act loses work, in the editor or through a page's own calls.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { ROOT, type Region, close, pixels, share, until, visit, warmth } from "./browser.js";
import type { Shapewright } from "./shapewright.js";
import { downloaded, drop, kept, keptWork, mountAlone, mountWhole, ownPage, titled } from "./using.js";

declare const editor: Shapewright;

type Files = Record<string, Buffer>;

/** Places in the panels, for a model that has warnings. */
const LOOK_TAB = [185, 48] as const;
const CROWD_TAB = [285, 48] as const;
const MAKE_A_SCENE = [85, 324] as const;
const DRAW_AN_AREA = [60, 289] as const;
const COUNT_OF_1 = [157, 208] as const;
const COUNT_OF_3 = [175, 208] as const;
const DOWNLOAD_IT = [55, 132] as const;
const MESSAGES = { x: 0, y: 75, width: 360, height: 40 };
const CHOSEN_GROUP = { x: 16, y: 134, width: 40, height: 3 };
const HINT_TO_DRAW = { x: 10, y: 281, width: 120, height: 16 };
const QUESTION = { x: 380, y: 200, width: 280, height: 20 };
const SAVE_FIRST = [252, 270] as const;
const DISCARD_FIRST = [310, 270] as const;

const LEVER = fixture("lever.fbx");
const BROKEN = Buffer.from("glTF, but no more");
const MOTION = Buffer.from(
  "HIERARCHY\nROOT bone\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n" +
    "MOTION\nFrames: 2\nFrame Time: 0.5\n0 0 0\n30 0 0\n",
);
const GLTF_WITHOUT_BIN = json({ asset: { version: "2.0" }, buffers: [{ uri: "lost.bin", byteLength: 36 }] });

after(close);

function fixture(name: string): Buffer {
  return readFileSync(join(ROOT, "tests/files", name));
}

function json(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

function listed(files: Files): { name: string; bytes: number[] }[] {
  return Object.entries(files).map(([name, bytes]) => ({ name, bytes: [...bytes] }));
}

function load(page: Page, files: Files): Promise<string[]> {
  return page.evaluate((files) => editor.load(files.map(({ name, bytes }) => ({ name, bytes: new Uint8Array(bytes) }))), listed(files));
}

function shapeText(page: Page): Promise<string> {
  return page.evaluate(() => editor.shape());
}

async function saved(page: Page): Promise<string> {
  return (await downloaded(page, () => page.keyboard.press("Control+s"))).toString();
}

/** The lever, with unsaved changes that are kept. */
async function editLever(page: Page): Promise<string> {
  await mountWhole(page);
  await load(page, { "lever.fbx": LEVER });
  await page.evaluate(() => Promise.all([editor.play(null), editor.setColor("*", "#2a6f97")]));
  await kept(page, "#2a6f97");
  return shapeText(page);
}

async function showsProblem(page: Page): Promise<void> {
  await until("a problem is shown", async () => {
    const rgba = await pixels(page, MESSAGES);
    const isRed = (red: number, green: number, blue: number): boolean => red > green + 50 && blue > 100;
    return share(rgba, (index) => isRed(rgba.readUInt8(index), rgba.readUInt8(index + 1), rgba.readUInt8(index + 2))) > 0.005;
  });
}

/** A click reaches only what has been drawn, so this waits for the accent colour in a part of the panel. */
async function showsAccent(page: Page, region: Region, least: number): Promise<void> {
  await until(`the panel has its accent at ${region.x}, ${region.y}`, async () => warmth(await pixels(page, region)) > least);
}

async function showsQuestion(page: Page, isShown = true): Promise<void> {
  await until(`the question ${isShown ? "comes" : "goes"}`, async () => {
    const rgba = await pixels(page, QUESTION);
    return share(rgba, (index) => rgba.readUInt8(index + 2) < 60) > 0.7 === isShown;
  });
}

async function slide(page: Page, to: readonly [number, number]): Promise<void> {
  await page.mouse.move(to[0] + 8, to[1]);
  await page.mouse.down();
  await page.mouse.move(...to);
  await page.mouse.up();
}

/** Puts work in the database as release 0e96111 kept it. */
async function plant(page: Page, work: string, files: Files): Promise<void> {
  await ownPage(page);
  await page.evaluate(
    ([work, files]) =>
      new Promise((resolve) => {
        const opening = indexedDB.open("shapewright");
        opening.onupgradeneeded = (): void => {
          const store = opening.result.createObjectStore("work");
          files.forEach(({ name, bytes }) => store.put(new Uint8Array(bytes), `/${name}`));
          store.put(work, "work");
        };
        opening.onsuccess = resolve;
      }),
    [work, listed(files)] as const,
  );
}

function linkTo(weight: number): string {
  return `#shape=${encodeURIComponent(JSON.stringify({ target: "builtin:figure", sliders: [{ name: "weight", value: weight }] }))}`;
}

test("a broken model or a photo that is dropped on Look is not worn", () =>
  visit(async (page) => {
    const before = await editLever(page);
    await page.mouse.click(...LOOK_TAB);
    const photo = readFileSync(join(ROOT, "docs/pictures/heavy.png"));
    // The last is a whole file, and so is refused only once it is tried on.
    for (const files of [{ "broken.glb": BROKEN }, { "photo.png": photo }, { "empty.gltf": json({ asset: { version: "2.0" } }) }] as Files[]) {
      await drop(page, files);
      await showsProblem(page);
      assert.equal(await shapeText(page), before);
    }
    assert.ok((await page.evaluate(async () => (await editor.bake()).glb.length)) > 0);
    await mountWhole(page);
    assert.equal(await shapeText(page), before);
  }));

test("an area that is too small and a group without its .bin are not saved with a scene", () =>
  visit(async (page) => {
    await editLever(page);
    await page.mouse.click(...CROWD_TAB);
    await page.mouse.click(...MAKE_A_SCENE);
    await titled(page, "• Scene");
    await page.keyboard.press("Space");
    await showsAccent(page, CHOSEN_GROUP, 0.9);
    await page.mouse.click(...DRAW_AN_AREA);
    await showsAccent(page, HINT_TO_DRAW, 0.05);
    for (const [x, y] of [[620, 300], [632, 300], [632, 308]] as const) await page.mouse.click(x, y);
    await page.keyboard.press("Enter");
    await showsProblem(page);
    const text = await saved(page);
    assert.deepEqual(Object.keys(JSON.parse(text).groups[0]), ["character", "count"]);

    await drop(page, { "hero.gltf": GLTF_WITHOUT_BIN, "hero.json": json({ target: "hero.gltf" }) });
    await showsProblem(page);
    assert.equal(await saved(page), text);
    await kept(page, '"is_unsaved":false');
    await mountWhole(page);
    await titled(page, "scene.json");
    assert.equal(await saved(page), text);
  }));

test("a shape with a missing clip is refused by setShape, and opened by load", () =>
  visit(async (page) => {
    await mountAlone(page);
    await page.evaluate(() => Promise.all([editor.play(null), editor.setSlider("weight", 0.5), editor.setColor("skin", "red")]));
    const before = await shapeText(page);
    await assert.rejects(page.evaluate(() => editor.setShape('{"animations":["gone.bvh"]}')), /gone\.bvh/);
    assert.equal(await shapeText(page), before);
    assert.equal(await page.evaluate(async () => (await editor.sliders()).find(({ name }) => name === "weight")?.value), 0.5);

    const warnings = await load(page, { "lever.fbx": LEVER, "mine.json": json({ target: "lever.fbx", animations: ["gone.bvh"] }) });
    assert.match(warnings.join(), /gone\.bvh is missing/);
    assert.deepEqual(JSON.parse(await shapeText(page)).animations, ["gone.bvh"]);
  }));

test("another file with the open model's name takes its place only if the user says so", () =>
  visit(async (page) => {
    const before = await editLever(page);
    const other = { "lever.fbx": Buffer.from(LEVER.toString().replaceAll("lift", "drop")) };
    const clips = (): Promise<string[]> => page.evaluate(async () => (await editor.clips()).map((clip) => clip.name));
    await drop(page, other);
    await showsQuestion(page);
    await page.keyboard.press("Escape");
    await showsQuestion(page, false);
    await page.evaluate(() => editor.setColor("*", "#123456"));
    await kept(page, "#123456");
    await mountWhole(page);
    assert.ok((await clips()).includes("lift"));
    assert.equal(await shapeText(page), before.replace("#2a6f97", "#123456"));

    await drop(page, other);
    await showsQuestion(page);
    await page.mouse.click(...DISCARD_FIRST);
    await kept(page, "version-2");
    await mountWhole(page);
    assert.ok((await clips()).includes("drop"));
    assert.equal(JSON.parse(await saved(page)).target, "lever.fbx");
  }));

test("a second link loses neither itself nor the edits to the first, in one tab or in two", () =>
  visit(async (page) => {
    const weightIn = (text: string): number => JSON.parse(text).sliders[0].value;
    const edit = async (weight: number): Promise<void> => {
      await page.evaluate((weight) => Promise.all([editor.play(null), editor.setSlider("weight", weight)]), weight);
      await kept(page, `${weight}`);
    };
    await mountWhole(page, linkTo(0.125));
    await titled(page, "link.json on Built-in figure");
    await edit(0.25);
    await page.evaluate((hash) => (location.hash = hash), linkTo(0.375));
    await showsQuestion(page);
    assert.equal(weightIn((await downloaded(page, () => page.mouse.click(...SAVE_FIRST))).toString()), 0.25);
    await until("the second link opens", async () => weightIn(await shapeText(page)) === 0.375);

    await edit(0.625);
    const second = await page.context().newPage();
    await mountWhole(second, linkTo(0.875));
    await second.evaluate(() => editor.play(null));
    await kept(second, "0.875");
    await second.close();
    await mountWhole(page);
    assert.equal(weightIn(await shapeText(page)), 0.625);
  }));

test("a link that was cut short says so, and leaves the work", () =>
  visit(async (page) => {
    const before = await editLever(page);
    await page.evaluate((hash) => (location.hash = hash), linkTo(0.5).slice(0, -9));
    await showsProblem(page);
    assert.equal(await shapeText(page), before);
  }));

test("people keep their own edits when their group's count is dragged down and up", () =>
  visit(async (page) => {
    await mountWhole(page);
    await load(page, { "yard.json": fixture("released/scene-1.json"), "lever.fbx": LEVER, "tiles.obj": fixture("tiles.obj") });
    await page.keyboard.press("Space");
    const { groups } = JSON.parse(await saved(page));
    await showsAccent(page, CHOSEN_GROUP, 0.9);
    await slide(page, COUNT_OF_1);
    await kept(page, '"absent_people":[[0');
    await slide(page, COUNT_OF_3);
    await kept(page, '"absent_people":[]');
    assert.deepEqual(JSON.parse(await saved(page)).groups[0].people, groups[0].people);
  }));

test("kept work that cannot be restored whole opens as far as it can, downloads, and is never written over", () =>
  visit(async (page) => {
    const shape = { target: "../lever.fbx", colors: { "*": "#2a6f97" }, wear: [{ file: "../broken.glb" }] };
    const work = JSON.stringify({ text: JSON.stringify(shape), files: ["/lever.fbx"], is_unsaved: true });
    await plant(page, work, { "lever.fbx": LEVER });
    await mountWhole(page);
    const { colors, wear } = JSON.parse(await shapeText(page));
    assert.deepEqual([colors, wear], [shape.colors, undefined]);
    await page.evaluate(() => Promise.all([editor.play(null), editor.setColor("*", "#123456")]));
    await kept(page, "#123456");

    await mountWhole(page);
    await page.evaluate(() => editor.play(null));
    assert.match(await shapeText(page), /#123456/);
    assert.ok((await keptWork(page)).includes(work));
    await page.screenshot();
    const original = await downloaded(page, () => page.mouse.click(...DOWNLOAD_IT));
    assert.deepEqual(JSON.parse(original.toString()), { ...shape, target: "lever.fbx", wear: [{ file: "broken.glb" }] });
    assert.match((await page.evaluate(() => editor.unrestored()))[0]?.problem ?? "", /broken\.glb/);
    await page.evaluate(() => editor.discardUnrestored());
    assert.ok(!(await keptWork(page)).includes(work));
  }));

test("the work that release 0e96111 kept, and its links, open whole", () =>
  visit(async (page) => {
    const files = { "lever.fbx": LEVER, "tiles.obj": fixture("tiles.obj"), "mine.json": Buffer.from('// Mine.\n{"target": "lever.fbx"}') };
    await plant(page, fixture("released/kept-work-1.json").toString(), files);
    await mountWhole(page);
    await titled(page, "• mine.json on lever.fbx");
    assert.deepEqual(await page.evaluate(() => editor.unrestored()), []);
    const { proportions, wear, colors } = JSON.parse((await shapeText(page)).replace("// Mine.", ""));
    assert.deepEqual([proportions[0].scale, wear, colors], [1.5, [{ file: "tiles.obj", joint: "bone", scale: 0.25 }], { "*": "#2a6f97" }]);
    const [{ layout, count, character }] = JSON.parse(await saved(page)).groups;
    assert.deepEqual([layout, count, character.proportions], ["crowd", 3, proportions]);
    await kept(page, '"is_unsaved":false');

    const link = fixture("released/link-1.txt").toString().trim();
    await mountWhole(page, link);
    await titled(page, "link.json on Built-in figure");
    assert.deepEqual(JSON.parse(await shapeText(page)), JSON.parse(decodeURIComponent(link.replace("#shape=", ""))));
  }));

test("load takes a folder whole, with its own saved shape, and returns to it from a scene", () =>
  visit(async (page) => {
    await mountAlone(page);
    const { lods } = await page.evaluate(async () => (await editor.play(null), editor.bake({ levels: 3 })));
    assert.ok(lods.length === 2 && (lods[1]?.length ?? 0) < (lods[0]?.length ?? 0));

    const folder = { "pack/lever.fbx": LEVER, "pack/package.json": json({ name: "pack" }), "pack/tip.bvh": MOTION };
    await load(page, folder);
    await load(page, { "tilt.bvh": MOTION, "turn.bvh": MOTION });
    await page.evaluate(() => editor.setColor("*", "#2a6f97"));
    const text = await shapeText(page);
    assert.deepEqual(JSON.parse(text).animations, ["pack/tip.bvh", "tilt.bvh", "turn.bvh"]);

    await load(page, { "scene.json": json({ groups: [{ character: "pack/lever.fbx" }] }) });
    await assert.rejects(shapeText(page), /a scene is open/);
    await load(page, { ...folder, "pack/mine.json": Buffer.from(text) });
    assert.deepEqual(JSON.parse(await shapeText(page)), JSON.parse(text));
  }));

test("people find a way round a wall, and a wall right across the floor is an error", () =>
  visit(async (page) => {
    await mountWhole(page);
    const group = { count: 2, from: [[-6, -1], [-4, -1], [-4, 1]], to: [[4, -1], [6, -1], [6, 1]] };
    const withWall = (half: number) => ({
      "set.obj": Buffer.from(`v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nv 0 0 -${half}\nv 0 0 ${half}\nv 0 3 ${half}\nv 0 3 -${half}\nf 1 2 3 4\nf 5 6 7 8\n`),
      "way.json": json({ set: [{ model: "set.obj" }], groups: [group] }),
    });
    const outcome = (half: number) => load(page, withWall(half)).then(String, String);
    assert.match(await outcome(9), /no way leads/);
    assert.equal(await outcome(5), "");
    await titled(page, "way.json");
  }));
