// The page's end of its worker.

import type { FromWorker, Input, Request, ToWorker } from "./messages.js";

/** The worker, and the requests that it has yet to answer. */
export class WorkerConnection {
  private readonly worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private readonly ending = new AbortController();
  private requests = 0;
  readonly signal: AbortSignal = this.ending.signal;

  constructor(listen: (message: FromWorker) => void) {
    const receive = (message: FromWorker): void => {
      if (message.kind === "answer") this.waiting.get(message.id)?.resolve(message.value);
      if (message.kind === "refusal") this.waiting.get(message.id)?.reject(new Error(message.problem));
      if ("id" in message) this.waiting.delete(message.id);
      if (message.kind === "stopped") this.end(message.reason);
      listen(message);
      if (message.kind === "frame") this.worker.postMessage({ shown: "frame" } satisfies ToWorker);
    };
    this.worker.onmessage = (event: MessageEvent<FromWorker>): void => receive(event.data);
    this.worker.onerror = (event): void => receive({ kind: "stopped", reason: event.message ?? "cannot load worker.js" });
  }

  readonly send = (input: Input): void => this.worker.postMessage({ input });

  ask<T>(request: Request): Promise<T> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      const id = this.requests++;
      this.worker.postMessage({ id, request });
      this.waiting.set(id, { resolve, reject });
    });
  }

  end(reason: string): void {
    this.worker.terminate();
    this.ending.abort(new Error(reason));
    this.waiting.forEach((request) => request.reject(this.signal.reason));
    this.waiting.clear();
  }
}
