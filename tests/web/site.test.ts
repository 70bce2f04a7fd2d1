// The site, used as a visitor would.

import validator from "gltf-validator";
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { inflateSync } from "node:zlib";
import { PNG } from "pngjs";
import { PROGRAM, ROOT, SITE, close, pixels, share, until, visit, warmth } from "./browser.js";
import type { Shapewright } from "./shapewright.js";
import { LINK_ITEM, PICTURE, SCREENSHOT_ITEM, chooseFromMenu, chooseTheFigure, downloaded, dragSlider, drop, kept } from "./using.js";
import { FOR_BLENDER, FOR_VRM_APP, exported, mountAlone, openEditor, savedShape, still, titled } from "./using.js";

declare const editor: Shapewright;

after(close);

async function assertValid(glb: Buffer): Promise<void> {
  const { issues } = await validator.validateBytes(new Uint8Array(glb));
  assert.equal(issues.numErrors, 0, JSON.stringify(issues.messages));
}

function positionsIn(glb: Buffer): number[] {
  const jsonEnd = 20 + glb.readUInt32LE(12);
  const { meshes, accessors, bufferViews } = JSON.parse(glb.subarray(20, jsonEnd).toString());
  const numbers: number[] = [];
  for (const mesh of meshes) {
    for (const primitive of mesh.primitives) {
      const accessor = accessors[primitive.attributes.POSITION];
      const start = jsonEnd + 8 + (bufferViews[accessor.bufferView].byteOffset ?? 0) + (accessor.byteOffset ?? 0);
      for (let index = 0; index < 3 * accessor.count; index++) numbers.push(glb.readFloatLE(start + 4 * index));
    }
  }
  return numbers;
}

test("the first visit downloads under 8 MB", () =>
  visit(async (page) => {
    const paths = new Set(["editor.wasm.gzip", ...readdirSync(SITE).filter((name) => name.endsWith(".js"))]);
    page.on("request", (request) => paths.add(new URL(request.url()).pathname.slice(1)));
    await openEditor(page);
    const bytes = [...paths].reduce((sum, path) => sum + statSync(join(SITE, path)).size, 0);
    assert.ok(bytes < 8e6, `${bytes} bytes`);
  }));

test("a dragged slider changes the picture, and a reload and a link both keep that", () =>
  visit(
    async (page) => {
      await chooseTheFigure(page);
      await page.keyboard.press("Space");
      const before = await still(page);
      await dragSlider(page);
      await titled(page, "• Built-in figure");
      await until("the picture changes", async () => {
        const now = await pixels(page, PICTURE);
        return share(now, (index) => Math.abs(now.readUInt8(index) - before.readUInt8(index)) > 24) > 0.005;
      });
      await chooseFromMenu(page, LINK_ITEM);
      const clipboard = (): Promise<string> => page.evaluate(() => navigator.clipboard.readText());
      await until("the link is copied", async () => (await clipboard()).includes("#shape="));
      const link = await clipboard();
      const { sliders } = JSON.parse(inflateSync(Buffer.from(link.slice(link.indexOf("=") + 1), "base64url")).toString());
      assert.equal(sliders.length, 1);

      await kept(page, `${sliders[0].value}`);
      await openEditor(page);
      await titled(page, "• Built-in figure");
      assert.deepEqual((await savedShape(page)).sliders, sliders);
      await page.close();

      await visit(async (other) => {
        await openEditor(other, link);
        await titled(other, "link.json on Built-in figure");
        assert.deepEqual((await savedShape(other)).sliders, sliders);
      });
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  ));

test("a dropped FBX opens, survives a bad file and a reload, and downloads as valid glTF and as a picture", () =>
  visit(async (page) => {
    await openEditor(page);
    await drop(page, { "lever.fbx": readFileSync(join(ROOT, "tests/files/lever.fbx")) });
    await titled(page, "lever.fbx");
    await drop(page, { "broken.glb": Buffer.from("glTF, but no more") });
    await kept(page, "lever.fbx");
    await openEditor(page);
    await titled(page, "lever.fbx");
    await assertValid(await exported(page));
    const { width, data } = PNG.sync.read(await downloaded(page, () => chooseFromMenu(page, SCREENSHOT_ITEM)));
    assert.ok(width > 400 && new Set(data).size > 20);
  }));

test("the Export dialog downloads the figure for Blender and as an avatar", () =>
  visit(async (page) => {
    await openEditor(page);
    assert.ok((await exported(page, FOR_BLENDER)).includes("PXR-USDC"));
    assert.ok((await exported(page, FOR_VRM_APP)).includes("VRMC_vrm"));
  }));

test("a model is chosen together with its side files", () =>
  visit(async (page) => {
    await openEditor(page);
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.keyboard.press("Control+o")]);
    await chooser.setFiles(["tiles.mtl", "tiles.obj"].map((name) => join(ROOT, "tests/files", name)));
    await titled(page, "tiles.obj");
    await kept(page, "tiles.mtl");
  }));

test("a page's own calls bake the desktop's vertices, and fail with its messages", () =>
  visit(async (page) => {
    const folder = mkdtempSync(join(tmpdir(), "shapewright-"));
    const desktop = (...flags: string[]): string => spawnSync(PROGRAM, flags, { cwd: folder }).stderr.toString();
    await mountAlone(page);
    const preset = readFileSync(join(ROOT, "assets/presets/child.json"), "utf8");
    const { shape, glb, weight, color, playing } = await page.evaluate(async (preset) => {
      await editor.setShape(preset);
      await Promise.all([editor.setSlider("weight", 0.8), editor.setColor("skin", "#7a4b32"), editor.play("run")]);
      return {
        shape: await editor.shape(),
        glb: (await editor.bake()).glb,
        weight: (await editor.sliders()).find((slider) => slider.name === "weight")?.value,
        color: (await editor.colors()).find((material) => material.name === "skin")?.color,
        playing: (await editor.clips()).find((clip) => clip.playing)?.name,
      };
    }, preset);
    assert.deepEqual([weight, color, playing], [0.8, "#7a4b32", "run"]);
    await assertValid(Buffer.from(glb));
    writeFileSync(join(folder, "shape.json"), shape);
    desktop("bake", "shape.json", "-o", "baked.glb");
    const [ours, theirs] = [positionsIn(Buffer.from(glb)), positionsIn(readFileSync(join(folder, "baked.glb")))];
    assert.ok(ours.length > 10_000);
    assert.deepEqual(ours, theirs);

    writeFileSync(join(folder, "broken.glb"), "glTF, but no more");
    const problems = await page.evaluate(() => {
      const calls = [
        editor.load([{ name: "broken.glb", bytes: new Blob(["glTF, but no more"]) }]),
        editor.setSlider("wieght", 1),
        editor.setSlider("weight", NaN),
        editor.setColor("skin", "brownish"),
      ];
      return Promise.all(calls.map((call) => call.then(() => "", (error: Error) => error.message)));
    });
    assert.equal(`error: ${problems[0]}\n`, desktop("info", "broken.glb"));
    [/"wieght"/, /finite/, /"brownish"/].forEach((cause, index) => assert.match(problems[index + 1] ?? "", cause));
    assert.equal(await page.evaluate(() => editor.shape()), shape);

    const lenient = await page.evaluate(async () => {
      await editor.setSlider("weight", "0.5");
      const { warnings } = await editor.bake({ keep: ["blnik"], lods: 2 } as object);
      const wrong = await editor.setShown("cap", "yes" as never).catch((error: Error) => error.message);
      return [(await editor.sliders())[0]?.value, warnings.filter((warning) => /"blnik"|"lods"/.test(warning)).length, wrong];
    });
    assert.deepEqual(lenient, [0.5, 2, 'whether it is shown must be true or false, not "yes"']);
  }));

test("frames do not pile up while the page is held up, and go on afterwards", () =>
  visit(async (page) => {
    await mountAlone(page);
    const piledUp = await page.evaluate(async () => {
      await editor.play("run");
      let frames = 0;
      ImageBitmapRenderingContext.prototype.transferFromImageBitmap = (): void => void frames++;
      const awaitFrames = async (count: number): Promise<void> => {
        while (frames < count) await new Promise((resolve) => setTimeout(resolve, 100));
        frames = 0;
      };
      await awaitFrames(3);
      for (const end = performance.now() + 8000; performance.now() < end; );
      await editor.clips();
      const count = frames;
      await awaitFrames(count + 3);
      return count;
    });
    assert.ok(piledUp <= 4, `${piledUp} frames`);
  }));

test("the avatar creator keeps its lists true, downloads its result and hands it to three.js", () =>
  visit(async (page) => {
    await page.goto("/avatar.html");
    await page.getByLabel("weight").fill("0.9");
    const creator = (await page.locator("#creator").boundingBox()) ?? assert.fail("it has no place");
    await until("the creator draws", async () => warmth(await pixels(page, creator)) > 0.005);
    await page.screenshot({ path: "avatar.png" });
    const [top, bottom] = [page.locator("#wardrobe select").nth(0), page.locator("#wardrobe select").nth(1)];
    await top.focus();
    await top.selectOption("dress");
    await until("the dress is the bottom too", async () => (await bottom.inputValue()) === "dress");
    await page.locator("#colors").getByLabel("dress").waitFor();
    assert.ok(await top.evaluate((list) => list === document.activeElement));
    assert.doesNotMatch(await page.locator("form").first().innerText(), /@flex|denim|frames/);
    await assertValid(await downloaded(page, () => page.getByRole("button", { name: "Download" }).click()));
    await page.getByRole("button", { name: "Use it in three.js" }).click();
    await page.locator("#game").waitFor();
    const game = (await page.locator("#game").boundingBox()) ?? assert.fail("it has no place");
    await until("three.js draws the avatar", async () => warmth(await pixels(page, game)) > 0.005);
  }));

test("a name in Japanese is drawn with the system's fonts", () =>
  visit(async (page) => {
    await openEditor(page);
    const names: Buffer[] = [];
    for (const name of ["髪の毛.fbx", "人形服.fbx"]) {
      await drop(page, { [name]: readFileSync(join(ROOT, "tests/files/lever.fbx")) });
      await titled(page, name);
      // Boxes would look the same for both.
      await until(`${name} looks like itself`, async () => {
        const now = await pixels(page, { x: 120, y: 4, width: 90, height: 20 });
        return share(now, (index) => index % 360 > 4 * 72 && now.readUInt8(index) > 100) === 0 && !names[0]?.equals(now) && names.push(now) > 0;
      });
    }
  }));

test("a browser without WebGPU gets a message and a picture", () =>
  visit(async (page) => {
    await page.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "gpu"));
    await page.goto("/index.html");
    await page.getByText("This browser does not offer WebGPU.").waitFor();
    await until("the picture loads", () => page.evaluate(() => (document.images[0]?.naturalWidth ?? 0) > 0));
  }));
