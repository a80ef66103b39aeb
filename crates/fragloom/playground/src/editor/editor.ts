import { autocompletion } from "@codemirror/autocomplete";
import { isolateHistory, undo } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, type StateEffect, type TransactionSpec } from "@codemirror/state";
import { EditorView, hoverTooltip, type ViewUpdate } from "@codemirror/view";
import type { App, Rename } from "../app";
import { toast } from "../dialogs";
import { button, byId, fill, h, showTabs } from "../dom";
import { folderOf, isLone, isMedia, isScene, relative } from "../names";
import { addFile } from "../work/files";
import { complete, explain } from "./advice";
import { glsl, learnWords, scene, settings } from "./languages";
import { problemItem, rangeOf, type Spot, underlinesIn } from "./problems";
import { difference, swap, USUAL } from "./setup";
import { chooseVariable, markedOffset, shownVariable } from "./variable";

const languageOf = (name: string) => (isScene(name) ? scene : isLone(name) ? glsl : settings);
const language = new Compartment();

/** The tabs, the text and its problems. Each file keeps its own cursor and steps to undo. */
export class Editor {
  /** The file that is shown. */
  name = "";
  private view = new EditorView({ parent: byId("editor") });
  private states = new Map<string, EditorState>();
  /** For the next step that is recorded. */
  private swaps: StateEffect<unknown>[] = [];

  constructor(private app: App) {
    learnWords(app.about);
    app.opened.on((rename) => this.begin(rename));
    app.replacing.on((replacement) => this.swaps.push(swap.of(replacement)));
    app.workChanged.on(() => this.follow());
    app.problemsChanged.on(() => this.showProblems());
    app.lineChosen.on(({ path, number }) => this.goTo({ path, line: number, excerpt: ["", "", ""] }));
    app.compiling.on(() => this.followVariable());
    app.playback.stateChanged.on(() => app.playback.view.type !== "variable" && this.unmark());
    byId("show-variable").onclick = () => this.showVariable(this.view.state.selection.main.head);
    byId("undo").onclick = () => undo(this.view);
  }

  private begin(rename?: Rename): void {
    const kept = rename ? [...this.states, [this.name, this.view.state] as const] : [];
    const moved = ([old, state]: readonly [string, EditorState]) => {
      const name = rename?.(old) ?? old;
      return [name, state.update({ effects: language.reconfigure(this.languageFor(name)) }).state] as const;
    };
    const chosen = rename?.(this.name) ?? this.app.work.files[0].name;
    [this.states, this.name] = [new Map(kept.map(moved)), ""];
    this.select(chosen);
  }

  private stateOf(name: string): EditorState {
    return name === this.name ? this.view.state : (this.states.get(name) ?? this.newState(name));
  }

  private change(name: string, change: TransactionSpec): void {
    if (name === this.name) this.view.dispatch(change);
    else this.states.set(name, this.stateOf(name).update(change).state);
  }

  private languageFor(name: string): Extension {
    const advice = [
      autocompletion({
        override: [(context) => complete(this.app.work, name, context)],
        icons: false,
        selectOnOpen: false,
      }),
      hoverTooltip(({ state }, position) => explain(this.app.work, name, state, position)),
    ];
    return [languageOf(name), languageOf(name) === settings ? [] : advice];
  }

  private newState(name: string): EditorState {
    const showOnAltClick = (event: MouseEvent, view: EditorView) => {
      if (event.altKey) this.showVariable(view.posAtCoords(event, false));
    };
    const extensions = [
      [USUAL, language.of(this.languageFor(name)), EditorView.domEventHandlers({ click: showOnAltClick })],
      EditorView.updateListener.of((update) => this.report(update)),
    ];
    return EditorState.create({ doc: this.app.work.textOf(name) ?? "", extensions });
  }

  private report({ transactions, docChanged, changes, state }: ViewUpdate): void {
    const { work } = this.app;
    const undone = transactions.filter((it) => it.isUserEvent("undo") || it.isUserEvent("redo"));
    const swapped = undone.flatMap(({ effects }) => effects).findLast((effect) => effect.is(swap));
    let deleted = 0;
    changes.iterChangedRanges((from, to) => {
      deleted += to - from;
    });
    if (swapped) work.change(swapped.value.after, "command", "Before Undo");
    else if (docChanged) work.type(this.name, state.doc.toString(), deleted);
  }

  private select(name: string): void {
    if (name === this.name) return;
    const state = this.stateOf(name);
    if (this.name) this.states.set(this.name, this.view.state);
    this.name = name;
    this.view.setState(state);
    this.view.dispatch({ effects: EditorView.scrollIntoView(state.selection.main.head, { y: "center" }) });
    byId("show-variable").hidden = languageOf(name) !== glsl;
    this.follow();
  }

  /** Takes in text that came from elsewhere, as a step that can be undone. */
  private follow(): void {
    const { work, draft, problems } = this.app;
    const { files } = work;
    if (files.every(({ name }) => name !== this.name)) this.select(files[0].name);
    for (const { name, text } of files.filter(({ name }) => name === this.name || this.states.has(name))) {
      const changes = difference(this.stateOf(name).doc.toString(), text);
      const effects = name === this.name ? this.swaps.splice(0) : [];
      if (changes || effects.length > 0)
        this.change(name, { changes, effects, annotations: isolateHistory.of("full") });
    }
    const errors = problems.filter(({ severity }) => severity === "error");
    const tabs = files.map(({ name, text, isUnsaved }) => {
      const isEdited = isUnsaved && text !== draft.start?.edits.find((edit) => edit.name === name)?.text;
      const isFaulty = errors.some(({ labels }) => labels[0]?.path === name);
      const className = `${isEdited ? "unsaved" : ""} ${isFaulty ? "faulty" : ""}`;
      return { name, label: relative(folderOf(draft.entry), name), className };
    });
    showTabs(byId("files"), tabs, this.name, (name) => this.select(name));
  }

  private has(name: string | null): name is string {
    return this.app.work.files.some((file) => file.name === name);
  }

  private showProblems(): void {
    const { problems, work, loaded } = this.app;
    const offer = (name: string) =>
      h(
        "li",
        { className: "error" },
        button(`Create ${name}`, () => addFile(this.app, name)),
      );
    const offers = loaded.missing.filter((name) => !isMedia(name) && !this.has(name)).map(offer);
    fill(byId("problems"), ...offers, ...problems.map((problem) => problemItem(problem, (spot) => this.goTo(spot))));
    // The places are in the text that was sent. If there has been typing since, the next answer will mark them.
    for (const { name } of this.app.isCurrent || this.app.playback.heldBecause || !problems.length ? work.files : []) {
      const marks = problems.flatMap((problem) => underlinesIn(name, this.stateOf(name), problem));
      this.change(name, setDiagnostics(this.stateOf(name), marks));
    }
    this.follow();
  }

  private goTo(spot: Spot): void {
    if (!this.has(spot.path)) return;
    this.select(spot.path);
    this.view.dispatch({ selection: { anchor: rangeOf(spot, this.view.state).from }, scrollIntoView: true });
    this.view.focus();
  }

  private showVariable(position: number): void {
    const word = this.view.state.wordAt(position);
    if (!word) {
      toast("Put the cursor on a variable's name first.");
      return;
    }
    const { from, to } = word;
    const mark = this.view.state.field(shownVariable).iter();
    const isShown = mark.value && mark.from === from;
    this.app.playback.set({ view: { type: "picture" } });
    if (isShown) return;
    this.view.dispatch({ effects: chooseVariable.of({ from, to }) });
    byId("viewing").textContent = this.view.state.sliceDoc(from, to);
    this.app.playback.set({ view: { type: "variable", file: this.name, offset: 0 } });
    this.app.compile();
  }

  private followVariable(): void {
    const { playback } = this.app;
    if (playback.view.type !== "variable") return;
    const offset = this.has(playback.view.file) ? markedOffset(this.stateOf(playback.view.file)) : null;
    playback.set({ view: offset === null ? { type: "picture" } : { ...playback.view, offset } });
  }

  private unmark(): void {
    const marked = [this.name, ...this.states.keys()].filter(
      (name) => name && this.stateOf(name).field(shownVariable).size,
    );
    for (const name of marked) this.change(name, { effects: chooseVariable.of(null) });
  }
}
