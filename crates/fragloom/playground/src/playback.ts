import {
  type Diagnostic,
  type Frame,
  type Reply,
  reasonOf,
  type ShaderEvent,
  type Size,
  type Sketch,
  type Tuning,
  type Turn,
  type View,
} from "./protocol";
import { Painter } from "./server";
import { Signal } from "./signal";

/** A frame that has taken this long gives way to newer code. */
const STUCK_MS = 2500;

interface Watched {
  files: string[];
  drafts: string[];
}

/** What is asked of the next frame only. */
type Once = Omit<Turn, "isPlaying" | "tunings" | "view" | "marks" | "probe">;

const usual = (): Once => ({
  isFresh: false,
  restart: false,
  step: false,
  events: [],
  thumbnails: [],
  isTimed: false,
  isProfiled: false,
  outline: false,
});

/** Asks for each frame only when the last has been shown, so that a slow page gets the newest and never a queue. */
export class Playback {
  readonly painter = new Painter();
  readonly drew = new Signal<Reply<Frame>>();
  /** The painter has answered this sketch. */
  readonly survived = new Signal<Sketch>();
  /** With the loop that it was in, if that is known. */
  readonly wasStopped = new Signal<Diagnostic | null>();
  /** Files or a draft are now watched, and may have changed just before. */
  readonly watchBegan = new Signal();
  readonly stateChanged = new Signal();

  isPlaying = true;
  /** Why nothing is being run, if so. */
  heldBecause: string | null = null;
  tunings: Tuning[] = [];
  view: View = { type: "picture" };
  marks = false;
  probe: Size | null = null;
  time = 0;

  private sketch?: Sketch;
  private once = usual();
  private isWanted = false;
  private isRunning = false;
  private askedAt = Number.POSITIVE_INFINITY;
  private watched: Watched = { files: [], drafts: [] };
  /** What the server has been told of those. */
  private told = "";

  constructor() {
    document.addEventListener("visibilitychange", () => this.redraw());
    setInterval(() => {
      if (!this.once.sketch || performance.now() - this.askedAt < STUCK_MS) return;
      this.askedAt = Number.POSITIVE_INFINITY;
      this.painter.send({ watch: { files: [], drafts: [] } });
    }, 250);
  }

  load(sketch: Sketch, isFresh = false): void {
    this.sketch = sketch;
    if (isFresh) this.once = { ...usual(), isFresh };
    this.redraw({ sketch });
  }

  /** Whether a newer sketch is waiting, so that what is said of the last is out of date. */
  get isBehind(): boolean {
    return Boolean(this.once.sketch);
  }

  redraw(once: Partial<Once> = {}): void {
    Object.assign(this.once, once, { thumbnails: [...new Set([...this.once.thumbnails, ...(once.thumbnails ?? [])])] });
    this.isWanted = true;
    // Whatever else changes in the same task goes with this frame.
    queueMicrotask(() => this.run());
  }

  send(event: ShaderEvent): void {
    if (this.heldBecause) return;
    const { events } = this.once;
    if (event.type === "pointer" && events.at(-1)?.type === "pointer") events.pop();
    events.push(event);
    this.redraw();
  }

  watch(watched: Watched): void {
    this.watched = watched;
    queueMicrotask(() => this.run());
  }

  set(state: Partial<Pick<Playback, "isPlaying" | "heldBecause" | "view" | "marks">>): void {
    Object.assign(this, state);
    this.stateChanged.emit();
    this.redraw();
  }

  private async run(): Promise<void> {
    if (this.isRunning) return;
    this.isRunning = true;
    try {
      while (await this.next());
    } finally {
      this.isRunning = false;
    }
  }

  private async next(): Promise<boolean> {
    if (this.told !== JSON.stringify(this.watched)) {
      this.told = JSON.stringify(this.watched);
      const reply = await this.painter.send({ watch: this.watched });
      if (reply.type === "watching") this.watchBegan.emit();
      return true;
    }
    const isPlaying = this.isPlaying && !document.hidden;
    if (!this.sketch || this.heldBecause || !(this.isWanted || isPlaying)) return false;
    const { once, tunings, view, marks, probe } = this;
    [this.once, this.isWanted, this.askedAt] = [usual(), false, performance.now()];
    const reply = await this.painter.send({ job: { type: "frame", ...once, isPlaying, tunings, view, marks, probe } });
    this.askedAt = Number.POSITIVE_INFINITY;

    if (reply.type !== "frame") this.recover(reply);
    else if (!this.once.isFresh) {
      this.time = reply.time;
      this.isWanted ||= reply.hasMore;
      this.drew.emit(reply);
      if (once.sketch) this.survived.emit(once.sketch);
    }
    return true;
  }

  /** The next painter starts with nothing. */
  private recover(reply: Reply): void {
    const hasNewerCode = this.isBehind;
    this.redraw({ sketch: this.sketch, seek: this.once.isFresh || this.once.restart ? undefined : this.time });
    if (reply.type === "closed") {
      this.set({ heldBecause: "The server has stopped. Start it again, and open the address that it prints." });
    } else if (!hasNewerCode) {
      this.set({ heldBecause: `The shader was stopped: ${reasonOf(reply)}.` });
      this.wasStopped.emit(reply.type === "lost" ? reply.problem : null);
    }
  }
}
