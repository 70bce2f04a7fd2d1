// Which slot of kept work is this tab's, from one page to the next.
//
// It is stored only between pages, since a duplicate of a live tab gets a copy of its session storage.

function key(memory: string): string {
  return `${memory} slot`;
}

/** Storage throws where the user has blocked it, and then nothing is kept anyway. */
function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export function rememberSlot(memory: string, slot: string | null): void {
  if (slot !== null) withStorage((storage) => storage.setItem(key(memory), slot));
}

export function rememberedSlot(memory: string): string | null {
  return withStorage((storage) => storage.getItem(key(memory)));
}

export function takeSlot(memory: string): string | null {
  const slot = rememberedSlot(memory);
  withStorage((storage) => storage.removeItem(key(memory)));
  return slot;
}
