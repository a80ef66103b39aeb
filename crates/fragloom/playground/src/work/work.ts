import { LESSONS, STARTERS } from "../content";
import type { Edit, Revision, Version } from "../protocol";
import { server } from "../server";
import { Signal } from "../signal";
import { type Content, contentFrom, contentOf, type Draft, draftFrom, draftOfFile, isSame } from "./draft";
import type { Outbox } from "./outbox";
import { upgraded } from "./upgrade";

/** A text that loses this many characters at once, or all of them, goes to the history first. */
const LARGE_DELETION = 80;

/** `outside` is the disk or another page, and `view` changes nothing that is drawn. */
export type Cause = "typing" | "tuning" | "command" | "outside" | "view";

export interface OpenFile {
  name: string;
  text: string;
  isUnsaved: boolean;
  /** What the disk holds, if that has changed since the unsaved edit began. */
  clash: string | null;
}

/** Null for a file that is missing. */
type Disk = Map<string, string | null>;

/** A draft, over the files on disk. Only what the user does is written, so a page that is left alone replaces nothing. */
export class Work {
  readonly changed = new Signal<Cause>();
  /** All of the content is about to be replaced, in a way that Undo should reverse. */
  readonly replacing = new Signal<{ before: Content; after: Content }>();

  private disk: Disk = new Map();
  /** The files that the code reads. */
  private sources: string[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(
    public draft: Draft,
    private revision: Revision,
    private outbox: Outbox,
  ) {}

  /** Its draft, or else `blank`, or else what the id names. A draft that cannot be read is an error. */
  static async open(id: string, outbox: Outbox, blank?: Draft): Promise<Work> {
    const { draft, revision } = outbox.waiting(id) ?? (await server.readDraft(id));
    const work = new Work(upgraded(draft) ?? blank ?? original(id), revision, outbox);
    const { entry } = work.draft;
    // An entry that cannot be read must not pass for an empty one.
    if (!work.editOf(entry)) work.disk.set(entry, await server.read(entry));
    if (!draft && !blank && work.textOf(entry) === null) throw new Error(`There is no file called ${entry}.`);
    work.disk = await work.readDisk(work.draft);
    return work;
  }

  get files(): [OpenFile, ...OpenFile[]] {
    const { entry, start, edits } = this.draft;
    const namesIn = (list: Edit[] = []) => list.map(({ name }) => name);
    const names = new Set([...namesIn(start?.edits), entry, ...[...this.sources, ...namesIn(edits)].sort()]);
    const describe = (name: string): OpenFile => {
      const [edit, disk] = [this.unsavedEditOf(name), this.disk.get(name) ?? null];
      const clash = edit && edit.base !== disk ? disk : null;
      return { name, text: this.textOf(name) ?? "", isUnsaved: Boolean(edit), clash };
    };
    const isListed = (name: string) => name === entry || this.textOf(name) !== null;
    return [...names].filter(isListed).map(describe) as Work["files"];
  }

  get unsaved(): Edit[] {
    return this.draft.edits.filter(({ name }) => this.unsavedEditOf(name));
  }

  /** The files that are to be followed on disk. */
  get namesOnDisk(): string[] {
    return [...this.disk.keys()];
  }

  /** Null if there is no such file. */
  textOf(name: string): string | null {
    const edit = this.editOf(name);
    return edit ? edit.text : (this.disk.get(name) ?? null);
  }

  /** The edits that there would be if these files had these texts. Null removes a file. */
  editsWith(texts: Record<string, string | null>): Edit[] {
    const edited = ([name, text]: [string, string | null]): Edit => {
      const edit = this.unsavedEditOf(name);
      return { name, text, base: edit ? edit.base : (this.disk.get(name) ?? null) };
    };
    const others = this.draft.edits.filter(({ name }) => !Object.hasOwn(texts, name));
    const isNeeded = ({ name, text }: Edit) => text !== (this.disk.get(name) ?? null);
    return [...others, ...Object.entries(texts).map(edited).filter(isNeeded)];
  }

  type(name: string, text: string, deleted: number): void {
    const old = this.textOf(name) ?? "";
    if (old === text) return;
    const isLarge = deleted > 1 && deleted >= Math.min(LARGE_DELETION, old.length);
    this.change({ edits: this.editsWith({ [name]: text }) }, "typing", isLarge ? "Before a deletion" : undefined);
  }

  /** With a reason, the history gets what there was. */
  change(changes: Partial<Draft>, cause: Cause = "command", reason?: string): void {
    const replaced = reason ? [this.version(reason)] : [];
    this.draft = { ...this.draft, ...changes };
    this.revision = this.outbox.write(this.draft.id, this.revision, this.draft, replaced);
    this.changed.emit(cause);
  }

  /** A change that the history records, and Undo reverses. */
  replace(changes: Partial<Content>, reason: string): void {
    this.replacing.emit({ before: contentOf(this.draft), after: contentOf({ ...this.draft, ...changes }) });
    this.change(changes, "command", reason);
  }

  /** A change that every page works out for itself. It is stored with the user's next. */
  note(changes: Partial<Draft>): void {
    this.draft = { ...this.draft, ...changes };
    this.changed.emit("view");
  }

  reset(): void {
    const { id, start, inputs, size, entry } = this.draft;
    const saved = id.slice("file:".length);
    const plain = { entry: saved, edits: [], inputs: entry === saved ? inputs : [], tunings: [] };
    this.replace(start ? { ...start, size } : plain, "Before Reset");
  }

  /** Gives the history what there is, but with these texts. */
  keep(reason: string, texts: Record<string, string> = {}): void {
    this.revision = this.outbox.write(this.draft.id, this.revision, this.draft, [this.version(reason, texts)]);
  }

  async restore(version: Draft): Promise<void> {
    await this.inTurn(async () => {
      this.disk = await this.readDisk(version);
    });
    const overDisk = (edit: Edit) =>
      isOwn(version, edit) ? edit : { ...edit, base: this.disk.get(edit.name) ?? null };
    const edits = version.edits.map(overDisk).filter(({ text, base }) => text !== base);
    this.replace({ ...contentOf(version), edits }, "Before restoring another version");
  }

  /** Ends the draft, which has been saved under another id. */
  close(reason: string): void {
    this.revision = this.outbox.write(this.draft.id, this.revision, null, [this.version(reason)]);
  }

  /** Gives the edits that clash, as the server does. If there are none, the disk has them all. */
  save(edits: Edit[], copies: Record<string, string>): Promise<Edit[]> {
    return this.inTurn(async () => {
      const clashes = await server.save({ edits, copies });
      if (clashes.length > 0) return clashes;
      for (const { name, text } of edits) this.disk.set(name, text);
      // There may have been typing meanwhile.
      const isSaved = ({ name }: Edit) => edits.some((saved) => saved.name === name);
      const rebased = this.draft.edits.map((it) =>
        isSaved(it) ? { ...it, base: this.disk.get(it.name) ?? null } : it,
      );
      this.change({ edits: rebased.filter(({ text, base }) => text !== base) }, "view");
      return [];
    });
  }

  /** Each file that the code reads has a tab. */
  async setSources(sources: string[], keepsOthers: boolean): Promise<void> {
    const next = [...new Set([...(keepsOthers ? this.sources : []), ...sources])];
    if (isSame(next, this.sources)) return;
    this.sources = next;
    await this.follow(true, "view");
  }

  /** Takes in another page's changes to the draft, and the disk's. */
  follow(readsDisk: boolean, cause: Cause = "outside"): Promise<void> {
    return this.inTurn(async () => {
      const { revision } = this;
      const { id, start } = this.draft;
      const latest = this.outbox.waiting(id) ? null : await server.readDraft(id);
      const isNewer = latest && !isSame(latest.revision, revision);
      if (!isNewer && !readsDisk) return;
      const newer = isNewer ? (upgraded(latest.draft) ?? (start ? this.draft : original(id))) : null;
      const disk = await this.readDisk(newer ?? this.draft);
      const isTaken = newer && latest && this.revision === revision;
      if (isTaken) [this.draft, this.revision] = [newer, latest.revision];
      // The text of a file that has been deleted stays, as unsaved work.
      const gone = this.files.filter(
        ({ name, text }) => text && !isTaken && !this.editOf(name) && disk.get(name) === null,
      );
      const differs = [...disk].some(([name, text]) => this.disk.has(name) && this.disk.get(name) !== text);
      this.disk = disk;
      this.draft = { ...this.draft, edits: this.editsWith(Object.fromEntries(gone.map((it) => [it.name, it.text]))) };
      this.changed.emit(isTaken || differs ? "outside" : cause);
    });
  }

  private editOf(name: string): Edit | undefined {
    return this.draft.edits.find((edit) => edit.name === name);
  }

  private unsavedEditOf(name: string): Edit | undefined {
    const edit = this.editOf(name);
    return edit?.text === this.disk.get(name) ? undefined : edit;
  }

  /** A version has the text of every file, so it does not depend on the disk. */
  private version(reason: string, others: Record<string, string> = {}): Version {
    const texts = { ...Object.fromEntries(this.files.map(({ name, text }) => [name, text])), ...others };
    const whole = Object.entries(texts).map(([name, text]): Edit => {
      const edit = this.editOf(name);
      return { name, text, base: edit && isOwn(this.draft, edit) ? null : text };
    });
    const removals = this.draft.edits.filter(({ name }) => !Object.hasOwn(texts, name));
    return { reason, time: Date.now(), draft: { ...this.draft, edits: [...whole, ...removals] } };
  }

  /** A file that cannot be read stays as it was. */
  private async readDisk(draft: Draft): Promise<Disk> {
    const own = draft.edits.filter((edit) => isOwn(draft, edit)).map(({ name }) => name);
    const saved = draft.start ? [] : [draft.id.slice("file:".length)];
    const names = new Set([draft.entry, ...saved, ...this.sources, ...draft.edits.map(({ name }) => name)]);
    const read = async (name: string) =>
      [name, await server.read(name).catch(() => this.disk.get(name) ?? null)] as const;
    return new Map(await Promise.all([...names].filter((name) => !own.includes(name)).map(read)));
  }

  /** A look at the disk must not fall between a save and its answer. */
  private inTurn<Answer>(task: () => Promise<Answer>): Promise<Answer> {
    const answer = this.queue.then(task);
    this.queue = answer.catch(() => {});
    return answer;
  }
}

/** A starter's files have nothing to do with any of the same names on disk. */
const isOwn = ({ start }: Draft, { base }: Edit): boolean => start !== null && base === null;

function original(id: string): Draft {
  const [kind, name] = id.split(":");
  if (kind === "file") return draftOfFile(id.slice("file:".length));
  const template = (kind === "lesson" ? LESSONS : kind === "starter" ? STARTERS : []).find((it) => it.id === name);
  if (!template) throw new Error(`There is no ${kind} called ${name}.`);
  return draftFrom(id, template.title, contentFrom(template));
}
