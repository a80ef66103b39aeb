import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentService, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap, setDiagnostics, type Diagnostic as Underline } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type TransactionSpec } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { App } from "../app";
import { toast } from "../dialogs";
import { button, byId, fill, h, prose, showTabs } from "../dom";
import type { Diagnostic, Label } from "../protocol";
import { isScene, isUnsaved, type OpenFile } from "../work";
import { complete, explain } from "./advice";
import { glsl, learnWords, scene, settings } from "./languages";
import { chooseVariable, markedOffset, shownVariable } from "./variable";

type Place = Pick<Label, "path" | "line" | "excerpt">;

/** A new line is indented as the last, and one step more after a `{`. */
const indentation = indentService.of((context, position) => {
  const isOpen = context.lineAt(position, -1).text.trimEnd().endsWith("{");
  const isClosing = context.textAfterPos(position).trimStart().startsWith("}");
  return context.lineIndent(position, -1) + (isOpen && !isClosing ? context.unit : 0);
});

const languageOf = ({ name }: OpenFile) => (isScene(name) ? scene : /\.(toml|json)$/i.test(name) ? settings : glsl);

/** The tabs, the text and its problems. Each file keeps its own cursor and history. */
export class Editor {
  private view = new EditorView({ parent: byId("editor") });
  private states = new WeakMap<OpenFile, EditorState>();
  private file!: OpenFile;

  constructor(private app: App) {
    learnWords(app.about);
    app.filesChanged.on(() => this.follow());
    app.problemsChanged.on(() => this.showProblems());
    app.lineChosen.on(({ path, number }) => this.goTo({ path, line: number, excerpt: ["", "", ""] }));
    app.compiling.on(() => this.followVariable());
    app.playback.stateChanged.on(() => app.playback.view.type !== "variable" && this.unmark());
    byId("show-variable").onclick = () => this.showVariable(this.view.state.selection.main.head);
  }

  private stateOf(file: OpenFile): EditorState {
    return file === this.file ? this.view.state : (this.states.get(file) ?? this.newState(file));
  }

  private change(file: OpenFile, change: TransactionSpec): void {
    if (file === this.file) this.view.dispatch(change);
    else this.states.set(file, this.stateOf(file).update(change).state);
  }

  private newState(file: OpenFile): EditorState {
    const language = languageOf(file);
    const advice = [
      autocompletion({ override: [(context) => complete(this.app.work, file, context)], icons: false }),
      hoverTooltip(({ state }, position) => explain(this.app.work, file, state, position)),
    ];
    const showOnAltClick = (event: MouseEvent, view: EditorView) => {
      if (event.altKey) this.showVariable(view.posAtCoords(event, false));
    };
    const extensions = [
      [lineNumbers(), highlightSpecialChars(), highlightActiveLine(), history(), bracketMatching(), closeBrackets()],
      [language, syntaxHighlighting(classHighlighter), indentUnit.of("    "), indentation, shownVariable],
      EditorView.lineWrapping,
      language === settings ? [] : advice,
      keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab, ...closeBracketsKeymap, ...defaultKeymap]),
      keymap.of([...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Code. To leave, press Escape and then Tab" }),
      // A dropped file is an upload.
      EditorView.domEventHandlers({
        click: showOnAltClick,
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && this.app.setText(file, state.doc.toString()),
      ),
    ];
    return EditorState.create({ doc: file.text, extensions });
  }

  private select(file: OpenFile): void {
    if (file === this.file) return;
    const state = this.stateOf(file);
    if (this.file) this.states.set(this.file, this.view.state);
    this.file = file;
    this.view.setState(state);
    byId("show-variable").hidden = languageOf(file) !== glsl;
    this.follow();
  }

  /** Takes in text that came from elsewhere, as a change that can be undone. */
  private follow(): void {
    const { files, template } = this.app.work;
    if (!files.includes(this.file)) this.select(files[0]);
    for (const file of files) {
      const state = this.stateOf(file);
      const changes = difference(state.doc.toString(), file.text);
      if (changes) this.change(file, { changes, annotations: isolateHistory.of("full") });
    }
    const errors = this.app.problems.filter(({ severity }) => severity === "error");
    const isFaulty = (name: string) => errors.some(({ labels }) => labels[0]?.path === name);
    const tabs = files.map((file) => ({
      name: file.name,
      className: `${isUnsaved(file) && file.text !== template?.files[file.name] ? "unsaved" : ""} ${isFaulty(file.name) ? "faulty" : ""}`,
    }));
    showTabs(byId("files"), tabs, this.file.name, (name) => this.select(this.named(name) ?? this.file));
  }

  private named(name: string | null | undefined): OpenFile | undefined {
    return this.app.work.files.find((file) => file.name === name);
  }

  private showProblems(): void {
    const { problems, work } = this.app;
    const item = (problem: Diagnostic) =>
      h(
        "li",
        { className: problem.severity },
        ...problem.labels.slice(0, 1).map((label) => button(placeOf(label), () => this.goTo(label))),
        ...prose(problem.message),
        ...notesOf(problem).map((hint) => h("p", { className: "muted" }, ...prose(hint))),
      );
    fill(byId("problems"), ...problems.map(item));
    // The places are in the text that was sent. If there has been typing since, the next answer will mark them.
    for (const file of this.app.isCurrent || problems.length === 0 ? work.files : []) {
      const marks = problems.flatMap((problem) => underlinesIn(file, this.stateOf(file), problem));
      this.change(file, setDiagnostics(this.stateOf(file), marks));
    }
    this.follow();
  }

  private goTo(label: Place): void {
    const file = this.named(label.path);
    if (!file) return;
    this.select(file);
    this.view.dispatch({ selection: { anchor: rangeOf(label, this.view.state).from }, scrollIntoView: true });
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
    this.app.playback.set({ view: { type: "variable", file: this.file.name, offset: 0 } });
    this.app.compile();
  }

  private followVariable(): void {
    const { playback } = this.app;
    if (playback.view.type !== "variable") return;
    const file = this.named(playback.view.file);
    const offset = file ? markedOffset(this.stateOf(file)) : null;
    playback.set({ view: offset === null ? { type: "picture" } : { ...playback.view, offset } });
  }

  private unmark(): void {
    const marked = this.app.work.files.filter((file) => this.stateOf(file).field(shownVariable).size > 0);
    for (const file of marked) this.change(file, { effects: chooseVariable.of(null) });
  }
}

const placeOf = ({ file, line, column }: Label) => `${file}:${line}:${column}`;

/** What the labels say, and then the hints. */
function notesOf({ labels, hints }: Diagnostic): string[] {
  return [...labels.filter(({ text }) => text).map((label) => `${placeOf(label)}: ${label.text}`), ...hints];
}

/** The text may have been edited since the label was made. */
function rangeOf({ line, excerpt: [before, underlined] }: Place, { doc }: EditorState): { from: number; to: number } {
  const from = doc.line(Math.min(line, doc.lines)).from + before.length;
  return { from: Math.min(from, doc.length), to: Math.min(from + underlined.length, doc.length) };
}

function underlinesIn(file: OpenFile, state: EditorState, problem: Diagnostic): Underline[] {
  const [label] = problem.labels;
  if (label?.path !== file.name) return [];
  const message = [problem.message, ...notesOf(problem)].join("\n");
  return [{ ...rangeOf(label, state), severity: problem.severity, message }];
}

/** The one change that turns a text into another, and leaves their common start and end alone. */
function difference(old: string, text: string): { from: number; to: number; insert: string } | null {
  if (old === text) return null;
  const shorter = Math.min(old.length, text.length);
  let [from, kept] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}
