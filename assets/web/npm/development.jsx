// Up to version 7, Vite's dev server bundles a package whose entry ends in .js, and so loses its worker.
export * from "./shapewright.js";
