// Checks what a page passes in, since plain JavaScript has no types to do it.

function refuse(what: string, wanted: string, given: unknown): never {
  throw new TypeError(`${what} must be ${wanted}, not ${typeof given === "string" ? JSON.stringify(given) : String(given)}`);
}

export function asText(what: string, given: unknown): string {
  return typeof given === "string" ? given : refuse(what, "a string", given);
}

export function asTextOrNull(what: string, given: unknown): string | null {
  return given === null || given === undefined ? null : asText(what, given);
}

/** One string stands for a list of one. */
export function asTexts(what: string, given: unknown): string[] {
  return [given].flat().map((item) => asText(`each of ${what}`, item));
}

/** An input's value is a string, and is taken as it is. */
export function asNumber(what: string, given: unknown): number {
  const number = typeof given === "string" && given.trim() !== "" ? Number(given) : given;
  return typeof number === "number" && Number.isFinite(number) ? number : refuse(what, "a finite number", given);
}

export function asCount(what: string, given: unknown): number {
  const number = asNumber(what, given);
  return Number.isInteger(number) && number > 0 && number < 2 ** 31 ? number : refuse(what, "a whole number above 0", given);
}

export function asFlag(what: string, given: unknown): boolean {
  return typeof given === "boolean" ? given : refuse(what, "true or false", given);
}
