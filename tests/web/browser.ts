// A real Chromium, and the built site served to it on loopback.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { type Server, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";
import { PNG } from "pngjs";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
/** Software drawing on a busy machine can be very slow. */
const PATIENCE = 180_000;
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
];

function setting(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set; run .ci/test-web`);
}

export const SITE = setting("SHAPEWRIGHT_SITE");
export const ROOT = setting("SHAPEWRIGHT_ROOT");
export const PROGRAM = setting("SHAPEWRIGHT_PROGRAM");

const servers: Server[] = [];

/** Serves a folder until `close`, and returns its origin. */
export async function serve(folder: string): Promise<string> {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "/", "http://site").pathname;
    const bytes = await readFile(join(folder, path)).catch(() => undefined);
    const headers = { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream", "Content-Length": bytes?.length ?? 0 };
    response.writeHead(bytes ? 200 : 404, headers).end(bytes);
  });
  servers.push(server);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const site = await serve(SITE);
const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath, args: FLAGS });

export async function close(): Promise<void> {
  await browser.close();
  servers.forEach((server) => server.close());
}

/** Does `work` as a new visitor, and fails if anything logs an error or asks another host. */
export async function visit(work: (page: Page) => Promise<void>, options: BrowserContextOptions = {}): Promise<void> {
  const origin = options.baseURL ?? site;
  const context = await browser.newContext({ baseURL: origin, viewport: { width: 900, height: 480 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  const faults: string[] = [];
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("request", (request) => request.url().includes(origin) || faults.push(`it asked for ${request.url()}`));
  try {
    await work(await context.newPage());
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
}

export async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `it never happened that ${what}`);
    await sleep(200);
  }
}

export interface Region {
  x: number;
  y: number;
  width: number;
  height: number;
}

export async function pixels(page: Page, clip: Region): Promise<Buffer> {
  return PNG.sync.read(await page.screenshot({ clip })).data;
}

/** Of the pixels, those for which `counts` holds, given where their red is. */
export function share(rgba: Buffer, counts: (index: number) => boolean): number {
  let count = 0;
  for (let index = 0; index < rgba.length; index += 4) count += Number(counts(index));
  return count / (rgba.length / 4);
}

/** The backdrops are grey or blue, so this is the share that shows skin or warm clothes. */
export function warmth(rgba: Buffer): number {
  return share(rgba, (index) => rgba.readUInt8(index) > rgba.readUInt8(index + 2) + 40);
}
