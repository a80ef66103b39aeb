import { toast } from "./dialogs";
import { Playback } from "./playback";
import type { About, Diagnostic, Frame, Line, Loaded, Outline, Progress, Setting, Sketch, Tuning } from "./protocol";
import { Errands, server } from "./server";
import { Signal } from "./signal";
import { type Content, type Draft, isForSameControl, isSame, sketchOf } from "./work/draft";
import { Outbox } from "./work/outbox";
import { type Cause, Work } from "./work/work";

const TYPING_MS = 200;
/** Code that has had no answer for this long may never end. */
const SUSPECT_MS = 2500;
const NOTHING_LOADED: Loaded = { errors: [], sources: [], missing: [], shaders: [], inputSize: null };
const NO_OUTLINE: Outline = { parts: [], groups: [], retuned: [], media: [] };

export type Rename = (name: string) => string;

/** The work in hand, and what the painter says of it. The panels show these, and listen to the signals. */
export class App {
  readonly playback = new Playback();
  readonly errands = new Errands();
  readonly outbox: Outbox;
  /** Another work has been opened. With a way to rename, it is the same one under new names. */
  readonly opened = new Signal<Rename | undefined>();
  readonly workChanged = new Signal<Cause>();
  readonly replacing = new Signal<{ before: Content; after: Content }>();
  readonly saved = new Signal();
  readonly outlineChanged = new Signal();
  readonly problemsChanged = new Signal();
  /** The editor is to show this line. */
  readonly lineChosen = new Signal<Pick<Line, "path" | "number">>();
  /** A sketch is about to be sent. */
  readonly compiling = new Signal();
  /** The painter has answered the code as it stands. */
  readonly settled = new Signal();

  work!: Work;
  progress: Progress = { recent: [], solved: [] };
  outline = NO_OUTLINE;
  loaded = NOTHING_LOADED;
  problems: Diagnostic[] = [];
  /** The last sketch that worked, which is the one in the picture. */
  running: Sketch | null = null;

  private reported = { frame: [] as Diagnostic[], warnings: [] as Diagnostic[] };
  /** The last sketch that was sent, and whether there has been typing since. */
  private sent: Sketch | null = null;
  private isAhead = false;
  private typingTimer = 0;
  private suspectTimer = 0;
  private resumesOnEdit = false;
  private openings = 0;

  constructor(readonly about: About) {
    const { playback } = this;
    this.outbox = new Outbox(about.folder);
    this.outbox.failed.on((cause) => toast(`The draft is kept only in this browser for now. ${cause}`));
    this.outbox.answered.on(({ name, outcome }) => {
      if (outcome === "stale") toast("There was newer work from another page. What this one had is under History.");
      if (name === this.work?.draft.id) this.follow(false);
    });
    playback.painter.changed.on((hasFiles) => this.follow(hasFiles));
    playback.painter.warned.on((warnings) => this.setProblems(warnings, false));
    playback.watchBegan.on(() => this.follow(true, "view"));
    playback.drew.on((frame) => this.takeReport(frame));
    playback.survived.on((sketch) => {
      if (this.loaded.errors.length === 0) this.running = sketch;
      if (sketch !== this.sent) return;
      this.setSuspect(false);
      if (!this.isAhead) this.settled.emit();
    });
    playback.wasStopped.on((problem) => {
      this.resumesOnEdit = true;
      this.setSuspect(true);
      if (problem) this.setProblems([problem], true);
    });
  }

  get draft(): Draft {
    return this.work.draft;
  }

  get isBroken(): boolean {
    return this.problems.some((problem) => problem.severity === "error");
  }

  /** Whether the painter's last word is about the text as it stands. */
  get isCurrent(): boolean {
    return !this.isAhead && !this.playback.isBehind;
  }

  /** Whether code is compiled as it is typed. */
  get isLive(): boolean {
    return localStorage.getItem("live") !== "false";
  }

  set isLive(isLive: boolean) {
    localStorage.setItem("live", String(isLive));
    if (isLive) this.compile();
  }

  /** Opens a draft if there is one, or else `blank` or what the id names. */
  async open(id: string, blank?: Draft): Promise<void> {
    const opening = ++this.openings;
    const work = await Work.open(id, this.outbox, blank);
    if (opening === this.openings) this.begin(work);
  }

  begin(work: Work, rename?: Rename): void {
    this.work = work;
    work.changed.on((cause) => work === this.work && this.takeChange(cause));
    work.replacing.on((swap) => work === this.work && this.replacing.emit(swap));
    Object.assign(this, { outline: NO_OUTLINE, loaded: NOTHING_LOADED, problems: [], running: null });
    this.resumesOnEdit = false;
    this.reported = { frame: [], warnings: [] };
    const { id, title } = work.draft;
    // The list of recent work can do without this one, if the server has stopped.
    this.addProgress({ recent: [{ id, title }] }).catch(() => {});

    const heldBecause = this.reasonToHold();
    this.playback.set({ heldBecause, isPlaying: !heldBecause, view: { type: "picture" } });
    this.opened.emit(rename);
    this.takeChange("view");
    this.outlineChanged.emit();
    this.problemsChanged.emit();
    this.compile(true);
  }

  async addProgress({ recent = [], solved = [] }: Partial<Progress> = {}): Promise<void> {
    this.progress = await server.addProgress({ recent, solved });
  }

  compile(isFresh = false): void {
    clearTimeout(this.typingTimer);
    if (this.resumesOnEdit) this.resume();
    this.compiling.emit();
    [this.sent, this.isAhead] = [sketchOf({ ...this.draft, edits: this.work.unsaved }), false];
    this.playback.load(this.sent, isFresh);
    clearTimeout(this.suspectTimer);
    if (!this.playback.heldBecause) this.suspectTimer = window.setTimeout(() => this.setSuspect(true), SUSPECT_MS);
  }

  /** Runs the code now, even if it is being held. */
  reload(): void {
    if (this.draft.isHeld) this.work.change({ isHeld: false }, "view");
    this.resume();
    this.compile();
  }

  /** With no value, the code decides again. */
  tune(control: Omit<Tuning, "value">, value?: Setting): void {
    const others = this.draft.tunings.filter((tuning) => !isForSameControl(tuning, control));
    this.work.change({ tunings: value === undefined ? others : [...others, { ...control, value }] }, "tuning");
  }

  private follow(readsDisk: boolean, cause?: Cause): void {
    // A stopped server is reported by the picture.
    this.work?.follow(readsDisk, cause).catch(() => {});
  }

  private takeChange(cause: Cause): void {
    const { playback, sent } = this;
    playback.tunings = this.draft.tunings;
    playback.watch({ files: this.work.namesOnDisk, drafts: [this.draft.id] });
    if (cause === "typing") this.isAhead = true;
    this.workChanged.emit(cause);
    if (cause === "tuning") {
      // The value may be what kept the code from loading.
      if (sent && this.loaded.errors.length > 0) playback.load(sent);
      playback.redraw();
    } else if (cause === "typing") {
      clearTimeout(this.typingTimer);
      if (this.isLive) this.typingTimer = window.setTimeout(() => this.compile(), TYPING_MS);
    } else if (cause === "command" || (cause === "outside" && (this.isLive || !this.isAhead))) this.compile();
  }

  private get suspectKey(): string {
    return `suspect ${JSON.stringify(this.about.folder)} ${this.draft.id}`;
  }

  private setSuspect(isSuspect: boolean): void {
    clearTimeout(this.suspectTimer);
    if (isSuspect) localStorage.setItem(this.suspectKey, "");
    else localStorage.removeItem(this.suspectKey);
  }

  private reasonToHold(): string | null {
    const { id, isHeld } = this.draft;
    if (isHeld && id.startsWith("link:")) return "This shader came in a link. Read it, then run it.";
    const isSuspect = isHeld || localStorage.getItem(this.suspectKey) !== null;
    return isSuspect ? "This code had not finished a frame when the page was left, so it is paused." : null;
  }

  private resume(): void {
    this.resumesOnEdit = false;
    this.playback.set({ heldBecause: null });
  }

  private takeReport({ loaded, errors, warnings, outline, caughtUp }: Frame): void {
    if (caughtUp !== null) return;
    const { reported } = this;
    if (loaded) [this.loaded, reported.warnings] = [loaded, []];
    const failures = this.loaded.errors;
    reported.frame = errors;
    // After a failed load, warnings are about the older code that is still running.
    if (failures.length === 0) reported.warnings.push(...warnings);
    this.setProblems(failures.length > 0 ? failures : [...reported.frame, ...reported.warnings], Boolean(loaded));
    if (outline) this.takeOutline(outline);
    if (loaded) this.work.setSources(loaded.sources, this.isBroken).catch(() => {});
  }

  private setProblems(problems: Diagnostic[], areNew: boolean): void {
    if (!areNew && JSON.stringify(problems) === JSON.stringify(this.problems)) return;
    this.problems = problems;
    this.problemsChanged.emit();
  }

  /** A tuning follows its node, and gives way to an edit of its value in the code. */
  private takeOutline(outline: Outline): void {
    const retuned = (tuning: Tuning) => {
      const [, next = tuning] = outline.retuned.find(([sent]) => isForSameControl(sent, tuning)) ?? [];
      return next ? { ...next, value: tuning.value } : [];
    };
    const all = this.draft.tunings.flatMap(retuned);
    const tunings = all.filter((tuning) => tuning === all.findLast((other) => isForSameControl(other, tuning)));
    this.outline = outline;
    if (!isSame(tunings, this.draft.tunings)) this.work.note({ tunings });
    this.outlineChanged.emit();
  }
}
