// Unsaved work and its files, kept in the browser's own database.

const STORE = "work";
/** No path is the same, since those start with a slash. */
const WORK = "work";

function finished<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

function filesOf(work: string): string[] {
  return (JSON.parse(work) as { files: string[] }).files;
}

export class Memory {
  /** The files whose present bytes this page has stored or read. */
  private readonly current = new Set<string>();
  private work: string | undefined;

  private constructor(private readonly database: IDBDatabase) {}

  static async open(name: string): Promise<Memory> {
    const request = indexedDB.open(name);
    request.onupgradeneeded = (): void => void request.result.createObjectStore(STORE);
    return new Memory(await finished(request));
  }

  /** Gives each kept file to `shelve`, and returns the work. */
  async recall(shelve: (path: string, bytes: Uint8Array) => void): Promise<string | undefined> {
    const store = this.database.transaction(STORE).objectStore(STORE);
    const work = await finished<string | undefined>(store.get(WORK));
    for (const path of work === undefined ? [] : filesOf(work)) {
      shelve(path, await finished<Uint8Array>(store.get(path)));
      this.current.add(path);
    }
    return work;
  }

  /** Takes this work as it stands to need no keeping, so that a page which is only looked at replaces nothing. */
  startFrom(work: string): void {
    this.work = work;
  }

  /** For when files have come in, which may be new bytes under old names. */
  forgetFiles(): void {
    this.current.clear();
  }

  /** It is all kept, or nothing is. */
  async keep(work: string, read: (path: string) => Uint8Array): Promise<void> {
    const files = filesOf(work);
    if (work === this.work && files.every((path) => this.current.has(path))) return;
    this.work = work;
    const fresh = new Set(files.filter((path) => !this.current.has(path)));
    fresh.forEach((path) => this.current.add(path));

    const transaction = this.database.transaction(STORE, "readwrite");
    const ended = new Promise<void>((resolve, reject) => {
      transaction.oncomplete = (): void => resolve();
      transaction.onabort = (): void => reject(transaction.error);
    });
    const store = transaction.objectStore(STORE);
    // Another tab may have changed what is there.
    const stored = (await finished(store.getAllKeys())) as string[];
    stored.filter((path) => !files.includes(path)).forEach((path) => store.delete(path));
    files.filter((path) => fresh.has(path) || !stored.includes(path)).forEach((path) => store.put(read(path), path));
    store.put(work, WORK);
    await ended;
  }
}
