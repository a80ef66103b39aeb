import { connectAddress } from "./address";
import { App } from "./app";
import { toast } from "./dialogs";
import { byId, once, showTabs } from "./dom";
import { download } from "./downloads";
import { Editor } from "./editor/editor";
import { share } from "./links";
import { connectChannels } from "./panels/channels";
import { connectControls } from "./panels/controls";
import { showFileMenu } from "./panels/files";
import { showHistory } from "./panels/history";
import { connectInside } from "./panels/inside";
import { connectLesson } from "./panels/lesson";
import { showLessons, showLibrary } from "./panels/library";
import { connectNotices } from "./panels/notices";
import { connectProfile } from "./panels/profile";
import { connectStage } from "./panels/stage";
import { connectTransport } from "./panels/transport";
import { server, token } from "./server";
import { save } from "./work/saving";

addEventListener("unhandledrejection", (event) => {
  toast(event.reason?.message ?? String(event.reason));
  // A plain error is a message for the user. Any other is a fault in the page, and goes to the console too.
  if (event.reason?.constructor === Error) event.preventDefault();
});
localStorage.setItem("token", token);

const app = new App(await server.about());
await app.outbox.sendLeftovers();
await app.addProgress().catch(({ message }) => toast(message));
const editor = new Editor(app);
for (const connect of [
  connectStage,
  connectTransport,
  connectControls,
  connectChannels,
  connectInside,
  connectProfile,
  connectLesson,
  connectNotices,
]) {
  connect(app);
}

function showTool(chosen: string): void {
  showTabs(byId("tool-tabs"), [{ name: "Controls" }, { name: "Inside" }, { name: "Profile" }], chosen, showTool);
  byId("controls").hidden = byId("channels").hidden = chosen !== "Controls";
  for (const id of ["inside", "profile"]) {
    byId(id).hidden = chosen.toLowerCase() !== id;
    byId(id).dispatchEvent(new Event("toggle"));
  }
}
showTool("Controls");

app.opened.on(() => {
  byId("title").textContent = app.draft.title;
  document.title = `${app.draft.title} · fragloom`;
});
const COMMANDS = { open: showLibrary, learn: showLessons, history: showHistory, share, download, save };
for (const [id, command] of Object.entries(COMMANDS)) byId(id).onclick = once(() => command(app));
byId("file-menu").onclick = () => showFileMenu(app, editor.name);
byId("reload").onclick = () => app.reload();
byId("reset").onclick = () => app.work.reset();
const live = Object.assign(byId<HTMLInputElement>("live"), { checked: app.isLive });
live.onchange = () => Object.assign(app, { isLive: live.checked });

const SHORTCUTS: Record<string, string> = { s: "save", o: "open", Enter: "reload", i: "show-variable", ".": "play" };
addEventListener(
  "keydown",
  (event) => {
    // Text has an undo of its own.
    const isUndo = event.key === "z" && !(event.target as Element).closest("#editor, input[type=number]");
    const id = isUndo ? "undo" : SHORTCUTS[event.key];
    if (!id || !(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector("dialog")) return;
    event.preventDefault();
    event.stopPropagation();
    byId(id).click();
  },
  { capture: true },
);

await connectAddress(app);
document.body.inert = false;
