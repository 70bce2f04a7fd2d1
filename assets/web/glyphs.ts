// Draws letters that the editor's own font lacks, with the system's fonts. `src/app/web/glyphs.rs` asks for them.

export interface Glyph {
  /** Its width, its height, the offset of its top left corner from its origin, and its advance, in pixels. */
  metrics: Float32Array;
  rgba: Uint8Array;
}

export function rasterize(cluster: string, size: number): Glyph | undefined {
  const canvas = new OffscreenCanvas(1, 1);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) return undefined;
  const font = `${size}px sans-serif`;
  pen.font = font;
  const box = pen.measureText(cluster);
  // A pixel to spare on each side holds the smoothed edge.
  const [left, top] = [Math.ceil(box.actualBoundingBoxLeft) + 1, Math.ceil(box.actualBoundingBoxAscent) + 1];
  canvas.width = Math.max(1, left + Math.ceil(box.actualBoundingBoxRight) + 1);
  canvas.height = Math.max(1, top + Math.ceil(box.actualBoundingBoxDescent) + 1);
  // Resizing has reset the pen.
  Object.assign(pen, { font, fillStyle: "white" }).fillText(cluster, left, top);
  const rgba = new Uint8Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  return { metrics: new Float32Array([canvas.width, canvas.height, -left, -top, box.width]), rgba };
}
