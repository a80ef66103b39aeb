// Adding, renaming and removing files. Nothing reaches the disk until it is saved.

import type { App } from "../app";
import { folderOf, relative } from "../names";
import type { Tuning } from "../protocol";
import { server } from "../server";
import type { Work } from "./work";

async function isTaken(work: Work, name: string): Promise<boolean> {
  const isRemoved = work.draft.edits.some((edit) => edit.name === name && edit.text === null);
  return work.textOf(name) !== null || (!work.draft.start && !isRemoved && (await server.read(name)) !== null);
}

async function refuseTaken(work: Work, name: string): Promise<void> {
  if (await isTaken(work, name)) throw new Error(`There is a file called ${name} already.`);
}

/** A name beside the entry that no file has. */
export async function freeName(work: Work, stem: string, extension: string): Promise<string> {
  for (let number = 1; ; number++) {
    const name = `${folderOf(work.draft.entry)}${stem}${number > 1 ? `-${number}` : ""}${extension}`;
    if (!(await isTaken(work, name))) return name;
  }
}

export async function addFile({ work, lineChosen }: App, name: string): Promise<void> {
  await refuseTaken(work, name);
  work.change({ edits: work.editsWith({ [name]: "" }) });
  lineChosen.emit({ path: name, number: 1 });
}

/** Wherever another file names it in quotes, that changes too. */
export async function renameFile({ work, lineChosen }: App, old: string, name: string): Promise<void> {
  if (name === old) return;
  await refuseTaken(work, name);
  const withNewName = ({ name: own, text }: { name: string; text: string }) => {
    const [from, to] = [old, name].map((it) => relative(folderOf(own), it));
    const forms = ['"', "'"].flatMap((quote) => ["", "./"].map((start) => [quote + start, quote]));
    return forms.reduce(
      (all, [open, close]) => all.split(open + (from ?? "") + close).join(`${open}${to}${close}`),
      text,
    );
  };
  const texts = Object.fromEntries(work.files.map((file) => [file.name === old ? name : file.name, withNewName(file)]));
  const { entry, tunings } = work.draft;
  const moved = ({ node, ...rest }: Tuning): Tuning =>
    typeof node !== "string" && node.file === relative(folderOf(entry), old)
      ? { ...rest, node: { ...node, file: relative(folderOf(entry), name) } }
      : { ...rest, node };
  const edits = work.editsWith({ ...texts, [old]: null });
  work.replace({ entry: entry === old ? name : entry, edits, tunings: tunings.map(moved) }, `Before renaming ${old}`);
  lineChosen.emit({ path: name, number: 1 });
}

export function removeFile({ work }: App, name: string): void {
  work.replace({ edits: work.editsWith({ [name]: null }) }, `Before removing ${name}`);
}
