import type { Revision, Version, Write, Written } from "../protocol";
import { server } from "../server";
import { Signal } from "../signal";
import type { Draft } from "./draft";

/** Writes that come this close together are sent as one. */
const GATHER_MS = 50;
const RETRY_MS = 3000;
const FIRST_REVISION: Revision = { writer: "", serial: 0 };

interface Letter extends Write {
  name: string;
}

/**
 * Writes on their way to the server. Until it has one, the browser's storage holds it, so that neither a sudden reload
 * nor a stopped server loses it: the next page at this address sends it.
 */
export class Outbox {
  readonly answered = new Signal<{ name: string; outcome: Written }>();
  /** The server cannot be reached, or no longer takes drafts. */
  readonly failed = new Signal<string>();

  private writer = crypto.randomUUID();
  private serial = 0;
  private letters = new Map<string, Letter>();
  private sending = Promise.resolve();
  private timer = 0;
  private hasFailed = false;
  private isAllStored = true;

  constructor(private folder: string) {
    addEventListener("beforeunload", (event) => this.letters.size > 0 && !this.isAllStored && event.preventDefault());
  }

  /** Sends what earlier pages could not. One that is refused stays for the next page. */
  async sendLeftovers(): Promise<void> {
    const [first, own] = [this.prefix(1), this.prefix(2)];
    for (const [key, json] of Object.entries<string>(localStorage)) {
      try {
        if (key === `${first}progress`) await server.addProgress(JSON.parse(json));
        else if (key.startsWith(first)) await this.deliver(this.letter(key.slice(first.length), JSON.parse(json)));
        else if (key.startsWith(own)) await this.deliver(JSON.parse(json));
        else continue;
        if (localStorage.getItem(key) === json) localStorage.removeItem(key);
      } catch (error) {
        this.failed.emit((error as Error).message);
      }
    }
  }

  /** Gives the revision that the draft will have. A draft of null says that there is none any more. */
  write(name: string, base: Revision, draft: Draft | null, replaced: Version[] = []): Revision {
    const earlier = this.letters.get(name);
    const letter = this.letter(name, draft, earlier?.base ?? base, [...(earlier?.replaced ?? []), ...replaced]);
    this.letters.set(name, letter);
    try {
      localStorage.setItem(this.keyOf(name), JSON.stringify(letter));
    } catch {
      this.isAllStored = false;
    }
    this.timer ||= window.setTimeout(() => this.sendInBackground(), GATHER_MS);
    return letter.revision;
  }

  waiting(name: string): Write | undefined {
    return this.letters.get(name);
  }

  /** Fails unless the server then has everything. */
  flush(): Promise<void> {
    const sent = this.sending.then(() => this.sendAll());
    this.sending = sent.catch(() => {});
    return sent;
  }

  private async sendInBackground(): Promise<void> {
    this.timer = 0;
    try {
      await this.flush();
      this.hasFailed = false;
    } catch (error) {
      if (!this.hasFailed) this.failed.emit((error as Error).message);
      this.hasFailed = true;
      this.timer ||= window.setTimeout(() => this.sendInBackground(), RETRY_MS);
    }
  }

  /** One that is refused holds up no other. */
  private async sendAll(): Promise<void> {
    const faults: unknown[] = [];
    for (const letter of [...this.letters.values()]) await this.deliver(letter).catch((fault) => faults.push(fault));
    if (faults.length > 0) throw faults[0];
  }

  private async deliver(letter: Letter): Promise<void> {
    const { name } = letter;
    const outcome = await server.writeDraft(name, letter);
    const latest = this.letters.get(name);
    if (latest === letter) {
      this.letters.delete(name);
      localStorage.removeItem(this.keyOf(name));
    } else if (latest) latest.replaced = latest.replaced.filter((version) => !letter.replaced.includes(version));
    this.answered.emit({ name, outcome });
  }

  private letter(name: string, draft: unknown, base = FIRST_REVISION, replaced: Version[] = []): Letter {
    return { name, base, revision: { writer: this.writer, serial: ++this.serial }, draft, replaced };
  }

  private prefix(version: number): string {
    return `unsent ${version} ${JSON.stringify(this.folder)} `;
  }

  private keyOf(name: string): string {
    return `${this.prefix(2)}${this.writer} ${name}`;
  }
}
