import type {
  About,
  Cursor,
  Diagnostic,
  Edit,
  Job,
  Latest,
  Listed,
  ManifestChange,
  Offer,
  Order,
  Progress,
  Reply,
  Report,
  Save,
  Tip,
  Write,
  Written,
} from "./protocol";
import { Signal } from "./signal";

export const token = new URLSearchParams(location.search).get("token") ?? "";

async function call<Answer>(
  method: string,
  path: string,
  query: Record<string, string> = {},
  body?: BodyInit,
): Promise<Answer> {
  const response = await fetch(`${path}?${new URLSearchParams({ token, ...query })}`, { method, body }).catch(
    () => null,
  );
  if (!response || response.status === 403) {
    throw new Error("The server has stopped. Start it again, and open the address that it prints.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Half of a surrogate pair is not text that the server can read. */
const readableJson = (value: unknown): string =>
  JSON.stringify(value, (_, it) => (typeof it === "string" ? it.replace(/\p{Cs}/gu, "\ufffd") : it));

export const server = {
  about: () => call<About>("GET", "about"),
  list: () => call<string[]>("GET", "files"),
  read: (name: string) => call<string | null>("GET", "file", { name }),
  save: (save: Save) => call<Edit[]>("PUT", "files", {}, readableJson(save)),
  upload: (folder: string, file: File) => call<string>("POST", "upload", { name: file.name, part: folder }, file),
  importProject: (name: string, shader: string | null, json: string) =>
    call<string>("POST", "import", shader ? { name, part: shader } : { name }, json),
  changeManifest: (change: ManifestChange) => call<string>("POST", "manifest", {}, readableJson(change)),
  completions: (cursor: Cursor) => call<Offer[]>("POST", "completions", {}, readableJson(cursor)),
  hover: (cursor: Cursor) => call<Tip | null>("POST", "hover", {}, readableJson(cursor)),
  drafts: () => call<Listed[]>("GET", "drafts"),
  readDraft: (name: string) => call<Latest>("GET", "draft", { name }),
  writeDraft: (name: string, write: Write) => call<Written>("PUT", "draft", { name }, readableJson(write)),
  history: (name: string) => call<Listed[]>("GET", "history", { name }),
  version: (name: string, id: string) => call<unknown>("GET", "version", { name, part: id }),
  addProgress: (more: Progress) => call<Progress>("POST", "progress", {}, readableJson(more)),
};

/** A socket with a painter of its own. Sending again before the answer ends the painter's work. */
export class Painter {
  /** Something that is watched has changed. It says whether that may be a file, and not only a draft. */
  readonly changed = new Signal<boolean>();
  /** What is known of new code before it is drawn. */
  readonly warned = new Signal<Diagnostic[]>();
  readonly progressed = new Signal<number>();
  private socket: Promise<WebSocket> | null = null;
  private waiting: ((reply: Reply) => void)[] = [];

  async send(order: Order): Promise<Reply> {
    this.socket ??= this.connect();
    const reply = new Promise<Reply>((resolve) => this.waiting.push(resolve));
    const json = readableJson(order);
    this.socket.then((socket) => socket.send(json));
    return reply;
  }

  async close(): Promise<void> {
    (await this.socket)?.close();
  }

  private connect(): Promise<WebSocket> {
    const socket = new WebSocket(`ws://${location.host}/socket?token=${token}`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      const end = data.byteLength - 4;
      const start = end - new DataView(data).getUint32(end, true);
      const report: Report = JSON.parse(new TextDecoder().decode(new Uint8Array(data, start, end - start)));
      if (report.type === "changed") this.changed.emit(report.hasFiles);
      else if (report.type === "warned") this.warned.emit(report.warnings);
      else if (report.type === "progress") this.progressed.emit(report.done / report.total);
      else this.waiting.shift()?.({ ...report, bytes: new Uint8ClampedArray(data, 0, start) });
    };
    socket.onclose = () => {
      this.socket = null;
      for (const resolve of this.waiting.splice(0)) resolve({ type: "closed", bytes: new Uint8ClampedArray() });
    };
    return new Promise((resolve) => socket.addEventListener("open", () => resolve(socket)));
  }
}

/** Small jobs, done one after another by a second painter, so that they do not disturb the picture. */
export class Errands {
  private painter = new Painter();
  private last: Promise<unknown> = Promise.resolve();

  run(job: Job): Promise<Reply> {
    const reply = this.last.then(() => this.painter.send({ job }));
    this.last = reply;
    return reply;
  }
}
