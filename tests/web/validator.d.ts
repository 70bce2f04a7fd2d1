declare module "gltf-validator" {
  const validator: { validateBytes(bytes: Uint8Array): Promise<{ issues: { numErrors: number; messages: unknown[] } }> };
  export default validator;
}
