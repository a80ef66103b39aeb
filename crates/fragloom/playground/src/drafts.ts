import { toast } from "./dialogs";
import { server } from "./server";

/**
 * Stored values, which the server keeps. Until it has one, the browser's own storage holds it, so that neither a
 * sudden reload nor a stopped server loses it.
 */
export class Drafts {
  private unsent = new Map<string, string>();
  private isSending = false;
  private prefix: string;

  constructor(folder: string) {
    this.prefix = `unsent 1 ${JSON.stringify(folder)} `;
    for (const [key, json] of Object.entries<string>(localStorage)) {
      if (key.startsWith(this.prefix)) this.unsent.set(key.slice(this.prefix.length), json);
    }
    this.send();
  }

  /** One that cannot be read counts as none. The server never replaces it. */
  async read<Value>(name: string): Promise<Value | null> {
    const json = this.unsent.get(name);
    const stored = json ? JSON.parse(json) : await server.readDraft(name).catch(({ message }) => toast(message));
    return stored ?? null;
  }

  write(name: string, value: unknown): void {
    const json = JSON.stringify(value);
    this.unsent.set(name, json);
    try {
      localStorage.setItem(this.prefix + name, json);
    } catch {
      // It is full, and an older copy must not come back.
      localStorage.removeItem(this.prefix + name);
    }
    this.send();
  }

  private async send(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    for (const [name, json] of this.unsent) {
      try {
        await server.writeDraft(name, json);
      } catch (error) {
        toast(`The draft is kept only in this browser for now. ${(error as Error).message}`);
        continue;
      }
      const latest = this.unsent.get(name);
      this.unsent.delete(name);
      // Setting it again puts it at the end, where this loop meets it once more.
      if (latest && latest !== json) this.unsent.set(name, latest);
      else localStorage.removeItem(this.prefix + name);
    }
    this.isSending = false;
  }
}
