// Reads what the desktop program exports with three.js, three-vrm and the Khronos validator. It needs no browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { type VRM, VRMLoaderPlugin } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin, createVRMAnimationClip } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, type Object3D, SkinnedMesh, Texture, Vector3 } from "three";
import { type GLTF, GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const PROGRAM = process.env.SHAPEWRIGHT_PROGRAM ?? assert.fail("run .ci/test-web");
const STREET = join(process.env.SHAPEWRIGHT_ROOT ?? "", "tests/readers/street.json");
const TOLERANCE = 0.01;
const folder = mkdtempSync(join(tmpdir(), "readers"));
after(() => rmSync(folder, { recursive: true }));

function written(name: string, ...words: string[]): Buffer {
  execFileSync(PROGRAM, [...words, "-o", join(folder, name)], { stdio: "pipe" });
  return readFileSync(join(folder, name));
}

async function load(file: Buffer | string): Promise<GLTF> {
  const loader = new GLTFLoader()
    // Node cannot decode images.
    .register(() => ({ name: "no_images", loadTexture: async () => new Texture() }))
    .register((parser) => new VRMLoaderPlugin(parser))
    .register((parser) => new VRMAnimationLoaderPlugin(parser));
  return loader.parseAsync(typeof file === "string" ? file : new Uint8Array(file).buffer, "");
}

async function loadValid(file: Buffer): Promise<GLTF> {
  const { issues } = await validator.validateBytes(new Uint8Array(file));
  assert.equal(issues.numErrors, 0, JSON.stringify(issues.messages.slice(0, 5)));
  return load(file);
}

/** The world-space vertices of everyone who has a size. */
function vertices(scene: Object3D): Vector3[] {
  const points: Vector3[] = [];
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    if (!(mesh instanceof SkinnedMesh) || mesh.matrixWorld.determinant() === 0) return;
    for (let vertex = 0; vertex < mesh.geometry.attributes.position.count; vertex++) {
      points.push(mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return points;
}

/** How many of the points have no other within the tolerance. */
function strays(points: Vector3[], others: Vector3[]): number {
  const cells = new Map<string, Vector3[]>();
  const cellOf = (point: Vector3, corner = 0, reach = 0) =>
    point.toArray().map((place, axis) => Math.floor((place + reach * ((corner >> axis) & 1 ? 1 : -1)) / (2 * TOLERANCE))).join();
  for (const other of others) cells.set(cellOf(other), [...(cells.get(cellOf(other)) ?? []), other]);
  const isNear = (point: Vector3, corner: number) => cells.get(cellOf(point, corner, TOLERANCE))?.some((other) => other.distanceTo(point) < TOLERANCE);
  return points.filter((point) => ![0, 1, 2, 3, 4, 5, 6, 7].some((corner) => isNear(point, corner))).length;
}

test("three.js has everyone of a scene where they are drawn, even between frames", async () => {
  const { scene, animations, cameras } = await loadValid(written("street.glb", "bake", STREET));
  assert.deepEqual([animations.length, animations[0]?.duration, cameras.length], [1, 4, 1]);
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(animations[0]!).setLoop(LoopOnce, 1).play();
  for (const seconds of [0, 1.17, 3.91]) {
    mixer.setTime(seconds);
    const lines = written("pose.obj", "pose", STREET, "--time", `${seconds}`).toString().split("\n");
    const posed = lines.filter((line) => line.startsWith("v ")).map((line) => new Vector3(...line.split(" ").slice(1).map(Number)));
    const found = vertices(scene);
    assert.ok(posed.length > 10_000);
    assert.deepEqual([strays(found, posed), strays(posed, found)], [0, 0], `at ${seconds} s`);
  }
});

/** A VRMA whose left arm drops from the T pose to the side in one second. */
function armDrop(): string {
  const keys = new Float32Array([0, 1, 0, 0, 0, 1, 0, 0, -Math.SQRT1_2, Math.SQRT1_2]);
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ name: "hips", translation: [0, 1, 0], children: [1] }, { name: "arm" }],
    buffers: [{ byteLength: 40, uri: `data:application/octet-stream;base64,${Buffer.from(keys.buffer).toString("base64")}` }],
    bufferViews: [{ buffer: 0, byteLength: 40 }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 2, type: "SCALAR" },
      { bufferView: 0, byteOffset: 8, componentType: 5126, count: 2, type: "VEC4" },
    ],
    animations: [{ samplers: [{ input: 0, output: 1 }], channels: [{ sampler: 0, target: { node: 1, path: "rotation" } }] }],
    extensionsUsed: ["VRMC_vrm_animation"],
    extensions: { VRMC_vrm_animation: { specVersion: "1.0", humanoid: { humanBones: { hips: { node: 0 }, leftUpperArm: { node: 1 } } } } },
  });
}

// Node lacks this, which three.js makes while it reads a data URI.
Object.assign(globalThis, { ProgressEvent: class {} });

for (const flags of [["--slider", "weight=0.6"], ["builtin:human", "--slider", "age=-0.4", "--atlas=512"]]) {
  test(`three-vrm plays an avatar, and makes it blink, speak and look about: ${flags.join(" ")}`, async () => {
    const vrm: VRM = (await loadValid(written("a.vrm", "bake", ...flags, "--author", "A. Tester"))).userData.vrm;
    assert.ok(vrm.meta.metaVersion === "1" && vrm.meta.name === "a" && vrm.meta.authors[0] === "A. Tester");
    const place = (bone: "leftUpperArm" | "leftHand") => vrm.humanoid.getRawBoneNode(bone)!.getWorldPosition(new Vector3());
    const arm = () => place("leftHand").sub(place("leftUpperArm")).normalize();
    assert.ok(arm().x > 0.999);

    const atRest = vertices(vrm.scene);
    const farthest = () => (vrm.update(0), vertices(vrm.scene).reduce((most, point, index) => Math.max(most, point.distanceTo(atRest[index]!)), 0));
    for (const name of ["blink", "blinkLeft", "aa", "ih", "ou", "ee", "oh", "happy", "jawOpen"]) {
      vrm.expressionManager!.setValue(name, 1);
      assert.ok(farthest() > 0.003 && farthest() < 0.06, `${name}: ${farthest()}`);
      vrm.expressionManager!.setValue(name, 0);
    }
    assert.ok(farthest() < 1e-5);
    vrm.lookAt!.yaw = 30;
    assert.ok(farthest() > 0.001, "the gaze");

    const mixer = new AnimationMixer(vrm.scene);
    mixer.clipAction(createVRMAnimationClip((await load(armDrop())).userData.vrmAnimations[0], vrm)).play();
    mixer.setTime(0.999);
    vrm.update(0);
    assert.ok(arm().y < -0.999);
  });
}

/** The figure as an avatar, whose pigtails are chains of three joints with gravity, between a sphere and a capsule. */
function plaited(): Buffer {
  const glb = written("plain.vrm", "bake", "--author", "A. Tester");
  const end = 20 + glb.readUInt32LE(12);
  const root = JSON.parse(glb.subarray(20, end).toString());
  const node = (name: string): number => root.nodes.findIndex((own: { name: string }) => own.name === name);
  const bones = root.extensions.VRMC_springBone;
  const colliders = [
    { node: node("head"), shape: { sphere: { offset: [0, 0.13, 0], radius: 0.13 } } },
    { node: node("chest"), shape: { capsule: { offset: [-0.2, 0.1, 0], tail: [0.2, 0.1, 0], radius: 0.08 } } },
  ].map((collider) => bones.colliders.push(collider) - 1);
  const colliderGroups = [bones.colliderGroups.push({ colliders }) - 1];
  for (const spring of bones.springs.filter(({ name }: { name: string }) => name.startsWith("pigtail"))) {
    const nodes = spring.joints.map((joint: { node: number }) => joint.node);
    for (const link of [1, 2]) {
      root.nodes[nodes[link]].children = [root.nodes.length];
      nodes.push(root.nodes.push({ name: `${spring.name}_${link}`, translation: [0, -0.08, -0.01] }) - 1);
    }
    const joints = nodes.map((node: number) => ({ node, stiffness: 0.7, gravityPower: 0.3, dragForce: 0.3, hitRadius: 0.02 }));
    Object.assign(spring, { joints, colliderGroups, center: undefined });
  }
  const text = JSON.stringify(root);
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const whole = Buffer.concat([glb.subarray(0, 20), json, glb.subarray(end)]);
  whole.writeUInt32LE(whole.length, 8);
  whole.writeUInt32LE(json.length, 12);
  return whole;
}

test("spring bones go where three-vrm's own simulation takes them", async () => {
  const file = plaited();
  writeFileSync(join(folder, "plaited.vrm"), file);
  const ours = await loadValid(written("moving.glb", "bake", join(folder, "plaited.vrm"), "--animation", "builtin:figure"));
  const vrm: VRM = (await load(file)).userData.vrm;
  const run = ours.animations.find((clip) => clip.name === "run")!;
  const isSpring = /^(pigtail|low_pigtail|hair_back|skirt_)/;
  const unswung = run.clone();
  unswung.tracks = unswung.tracks.filter((track) => !isSpring.test(track.name));
  const mixers = [new AnimationMixer(ours.scene).clipAction(run), new AnimationMixer(vrm.scene).clipAction(unswung)].map((action) => action.play().getMixer());
  const tips = ["pigtail_l_2", "pigtail_r_2", "low_pigtail_l_end", "hair_back_end", "skirt_l_end"];
  const misses: number[] = [];
  let swing = 0;
  for (let step = 0; step < 60 * 3 * run.duration; step++) {
    mixers.forEach((mixer) => mixer.setTime(step / 60));
    vrm.scene.updateMatrixWorld(true);
    vrm.springBoneManager!.update(1 / 60);
    for (const tip of step < 60 * 2 * run.duration ? [] : tips) {
      const [own, theirs] = [ours.scene, vrm.scene].map((scene) => scene.getObjectByName(tip)!);
      misses.push(own!.getWorldPosition(new Vector3()).distanceTo(theirs!.getWorldPosition(new Vector3())));
      swing = Math.max(swing, 2 * Math.acos(Math.abs(theirs!.parent!.quaternion.w)));
    }
  }
  assert.ok(swing > 0.2 && Math.max(...misses) < 0.005, `a swing of ${swing}, and a miss of ${Math.max(...misses)}`);
});
