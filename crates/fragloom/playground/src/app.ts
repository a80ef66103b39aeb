import { BUILT_IN_FILES, LESSONS, STARTERS } from "./content";
import { byId } from "./dom";
import { Drafts } from "./drafts";
import { Playback } from "./playback";
import type { About, Diagnostic, Frame, Line, Outlined, Setting, Sketch } from "./protocol";
import { server } from "./server";
import { Signal } from "./signal";
import { isOfDisk, isUnsaved, type OpenFile, sketchOf, type Work, workFrom, workOnDisk } from "./work";

const TYPING_MS = 200;
const MAX_RECENT = 8;

/** Stored beside the drafts. */
interface Progress {
  recent: { id: string; title: string }[];
  solved: string[];
}

/** The work in hand, and all that changes it. The panels listen to its signals. */
export class App {
  readonly playback = new Playback();
  readonly drafts: Drafts;
  /** Another work has been opened. */
  readonly opened = new Signal();
  /** The list of files, their text or their state on disk has changed. */
  readonly filesChanged = new Signal();
  readonly inputsChanged = new Signal();
  readonly outlineChanged = new Signal();
  readonly problemsChanged = new Signal();
  /** The editor is to show this line. */
  readonly lineChosen = new Signal<Line>();
  /** A sketch is about to be sent. */
  readonly compiling = new Signal();
  /** What is drawn has changed for good: by code that was taken, or by a control. */
  readonly settled = new Signal();

  work!: Work;
  progress: Progress = { recent: [], solved: [] };
  outline: Outlined[] = [];
  problems: Diagnostic[] = [];
  /** For each unsaved file that has also changed on disk, what the disk holds. */
  readonly conflicts = new Map<OpenFile, string>();

  private reported = { load: [] as Diagnostic[], frame: [] as Diagnostic[], warnings: [] as Diagnostic[] };
  private latest: Sketch | null = null;
  private typingTimer = 0;
  private resumesOnEdit = false;
  private openings = 0;

  constructor(readonly about: About) {
    this.drafts = new Drafts(about.folder);
    this.playback.drew.on((frame) => this.takeReport(frame));
    this.playback.survived.on((sketch) => {
      if (sketch !== this.latest) return;
      this.keep({ isProven: true });
      this.settled.emit();
    });
    this.playback.wasStopped.on(() => {
      this.resumesOnEdit = true;
      this.keep({ isProven: false });
    });
  }

  get isBroken(): boolean {
    return this.problems.some((problem) => problem.severity === "error");
  }

  /** Opens a draft if there is one, or else what the id names. */
  async open(id: string): Promise<void> {
    const opening = ++this.openings;
    const work = (await this.drafts.read<Work>(id)) ?? (await original(id));
    if (opening === this.openings) this.begin(work);
  }

  begin(work: Work, hold = "This code had not finished a frame when the page was left, so it is paused."): void {
    this.work = work;
    this.outline = [];
    this.conflicts.clear();
    this.resumesOnEdit = false;
    this.reported = { load: [], frame: [], warnings: [] };
    this.problems = [];
    const { id, title } = work;
    const others = this.progress.recent.filter((other) => other.id !== id);
    this.remember({ recent: [{ id, title }, ...others].slice(0, MAX_RECENT) });
    history.replaceState(null, "", `#${new URLSearchParams({ open: id })}`);

    const heldBecause = work.isProven ? null : hold;
    this.playback.set({ heldBecause, isPlaying: work.isProven, view: { type: "picture" } });
    this.playback.watch(work.files.filter((file) => isOfDisk(work, file)).map((file) => file.name));
    for (const signal of [
      this.opened,
      this.filesChanged,
      this.inputsChanged,
      this.outlineChanged,
      this.problemsChanged,
    ]) {
      signal.emit();
    }
    this.compile(true);
  }

  keep(changes: Partial<Work> = {}): void {
    this.drafts.write(this.work.id, Object.assign(this.work, changes));
  }

  remember(changes: Partial<Progress>): void {
    this.drafts.write("progress", Object.assign(this.progress, changes));
  }

  setText(file: OpenFile, text: string): void {
    if (file.text === text) return;
    file.text = text;
    this.latest = null;
    this.keep({ isProven: false });
    this.filesChanged.emit();
    clearTimeout(this.typingTimer);
    if (byId<HTMLInputElement>("live").checked) this.typingTimer = window.setTimeout(() => this.compile(), TYPING_MS);
  }

  /** Whether the painter's last word is about the text as it stands. */
  get isCurrent(): boolean {
    return this.latest !== null && !this.playback.isBehind;
  }

  compile(isFresh = false): void {
    clearTimeout(this.typingTimer);
    if (this.resumesOnEdit) this.resume();
    this.compiling.emit();
    this.latest = sketchOf(this.work);
    this.playback.tunings = this.work.tunings;
    this.playback.load(this.latest, isFresh);
  }

  /** Runs the code now, even if it is being held. */
  reload(): void {
    this.resume();
    this.compile();
  }

  reset(): void {
    const { template, files } = this.work;
    for (const file of files) this.setText(file, template?.files[file.name] ?? file.base ?? file.text);
    this.keep({ tunings: structuredClone(template?.tunings ?? {}) });
    this.outlineChanged.emit();
    this.setInputs(template ? [...(template.inputs ?? [])] : this.work.inputs);
  }

  setInputs(inputs: string[]): void {
    this.keep({ inputs });
    this.inputsChanged.emit();
    this.compile();
  }

  /** With no setting, the code decides again. */
  tune(key: string, attribute: string, setting?: Setting): void {
    const { [attribute]: _, ...others } = this.work.tunings[key] ?? {};
    this.work.tunings[key] = setting === undefined ? others : { ...others, [attribute]: setting };
    this.playback.redraw();
  }

  private resume(): void {
    this.resumesOnEdit = false;
    this.playback.set({ heldBecause: null });
  }

  private takeReport({ loadErrors, errors, warnings, sources, outline }: Frame): void {
    const { reported } = this;
    if (loadErrors) Object.assign(reported, { load: loadErrors, warnings: [] });
    reported.frame = errors;
    // After a failed load, warnings are about the older code that is still running.
    if (reported.load.length === 0) reported.warnings.push(...warnings);
    const problems = reported.load.length > 0 ? reported.load : [...reported.frame, ...reported.warnings];
    if (loadErrors || JSON.stringify(problems) !== JSON.stringify(this.problems)) {
      this.problems = problems;
      this.problemsChanged.emit();
    }
    if (outline) this.takeOutline(outline, loadErrors?.length === 0);
    if (sources) this.addTabs(sources);
  }

  private takeOutline(outline: Outlined[], isOfNewCode: boolean): void {
    for (const { key, controls } of isOfNewCode ? outline : []) {
      const earlier = this.outline.find((node) => node.key === key)?.controls;
      for (const { attribute, value } of controls) {
        const setting = this.work.tunings[key]?.[attribute];
        // A value or a type that is edited in the code wins over its control.
        const isEdited = earlier?.some((it) => it.attribute === attribute && String(it.value) !== String(value));
        const fits = typeof setting === "string" || setting?.length === value.length;
        if (setting !== undefined && (isEdited || !fits)) this.tune(key, attribute);
      }
    }
    this.outline = outline;
    this.outlineChanged.emit();
  }

  /** Gives a tab to each file that the code reads, and takes it from each saved one that it no longer does. */
  private async addTabs(sources: string[]): Promise<void> {
    const { work } = this;
    const isNew = (name: string) => !Object.hasOwn(BUILT_IN_FILES, name) && work.files.every((it) => it.name !== name);
    const [first, ...others] = work.files;
    const isWanted = (file: OpenFile) => this.isBroken || isUnsaved(file) || sources.includes(file.name);
    work.files = [first, ...others.filter(isWanted)];
    for (const name of sources.filter(isNew)) {
      const text = await server.read(name).catch(() => null);
      if (text !== null && isNew(name)) work.files.push({ name, text, base: text });
    }
    this.filesChanged.emit();
  }
}

async function original(id: string): Promise<Work> {
  const [kind, name] = [id.slice(0, id.indexOf(":")), id.slice(id.indexOf(":") + 1)];
  const template = (kind === "lesson" ? LESSONS : STARTERS).find((it) => it.id === name);
  const text = kind === "file" ? await server.read(name) : null;
  if (text !== null) return workOnDisk(name, text);
  if (template && kind !== "file") return workFrom(id, template);
  throw new Error(`There is no ${kind} called ${name}.`);
}
