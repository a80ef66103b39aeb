import { App } from "./app";
import { STARTERS } from "./content";
import { toast } from "./dialogs";
import { connectDisk } from "./disk";
import { byId, showTabs } from "./dom";
import { download } from "./downloads";
import { Editor } from "./editor/editor";
import { openLink, share } from "./links";
import { connectControls } from "./panels/controls";
import { connectInside } from "./panels/inside";
import { connectLesson } from "./panels/lesson";
import { showLessons, showLibrary } from "./panels/library";
import { connectProfile } from "./panels/profile";
import { connectProject } from "./panels/project";
import { connectStage } from "./panels/stage";
import { connectTextures } from "./panels/textures";
import { connectTransport } from "./panels/transport";
import { server, token } from "./server";

addEventListener("unhandledrejection", ({ reason }) => toast(reason?.message ?? String(reason)));
localStorage.setItem("token", token);

const app = new App(await server.about());
app.progress = (await app.drafts.read("progress")) ?? app.progress;
new Editor(app);
for (const connect of [
  connectStage,
  connectTransport,
  connectControls,
  connectTextures,
  connectInside,
  connectProfile,
  connectLesson,
  connectProject,
  connectDisk,
]) {
  connect(app);
}

function showTool(chosen: string): void {
  showTabs(byId("tool-tabs"), [{ name: "Controls" }, { name: "Inside" }, { name: "Profile" }], chosen, showTool);
  byId("controls").hidden = byId("textures").hidden = chosen !== "Controls";
  for (const id of ["inside", "profile"]) {
    byId(id).hidden = chosen.toLowerCase() !== id;
    byId(id).dispatchEvent(new Event("toggle"));
  }
}
showTool("Controls");

app.opened.on(() => {
  byId("title").textContent = app.work.title;
  document.title = `${app.work.title} · fragloom`;
});
byId("open").onclick = () => showLibrary(app);
byId("learn").onclick = () => showLessons(app);
byId("share").onclick = () => share(app.work);
byId("download").onclick = () => download(app);
byId("reload").onclick = () => app.reload();
byId("reset").onclick = () => app.reset();
byId("live").onchange = () => byId<HTMLInputElement>("live").checked && app.compile();

const SHORTCUTS: Record<string, string> = { s: "save", o: "open", Enter: "reload", i: "show-variable", ".": "play" };
addEventListener(
  "keydown",
  (event) => {
    const id =
      (event.ctrlKey || event.metaKey) && !event.altKey && !document.querySelector("dialog") && SHORTCUTS[event.key];
    if (!id) return;
    event.preventDefault();
    event.stopPropagation();
    byId(id).click();
  },
  { capture: true },
);

async function followAddress(): Promise<void> {
  if (location.hash.startsWith("#shader=")) return openLink(app, location.hash);
  const named = new URLSearchParams(location.hash.slice(1)).get("open");
  const id = named ?? (app.about.first ? `file:${app.about.first}` : app.progress.recent[0]?.id);
  if (id) await app.open(id);
}

await followAddress().catch(({ message }) => toast(message));
if (!app.work) await app.open(`starter:${STARTERS[0]?.id}`);
document.body.inert = false;
addEventListener("hashchange", followAddress);
