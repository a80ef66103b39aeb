// The address names the open work, so that a reload and the browser's Back both lead where they should.

import type { App } from "./app";
import { STARTERS } from "./content";
import { toast } from "./dialogs";
import { openLink } from "./links";

const namedId = () => new URLSearchParams(location.hash.slice(1)).get("open");

export async function connectAddress(app: App): Promise<void> {
  let isFollowing = false;
  app.opened.on((rename) => {
    const { id } = app.draft;
    const method = isFollowing || rename || id === namedId() ? "replaceState" : "pushState";
    history[method](null, "", `#${new URLSearchParams({ open: id })}`);
  });

  const follow = async () => {
    isFollowing = true;
    const id = namedId() ?? (app.about.first ? `file:${app.about.first}` : app.progress.recent[0]?.id);
    try {
      if (location.hash.startsWith("#shader=")) await openLink(app, location.hash);
      else if (id) await app.open(id);
    } catch (error) {
      toast((error as Error).message);
    }
    if (!app.work) await app.open(`starter:${STARTERS[0]?.id}:${crypto.randomUUID()}`);
    isFollowing = false;
  };
  await follow();
  addEventListener("hashchange", follow);
}
