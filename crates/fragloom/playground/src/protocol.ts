// What the page and the painter say to each other. The other side is in the command's serve/painter.

export type Size = [number, number];
export type Setting = number[] | string;
/** For a node's key, the values of some attributes. */
export type Tunings = Record<string, Record<string, Setting>>;

export interface Sketch {
  entry: string;
  files: Record<string, string>;
  inputs: { file: string; size?: Size }[];
  size: Size | null;
}

export type View =
  { type: "picture" } | { type: "part"; key: string } | { type: "variable"; file: string; offset: number };

export type ShaderEvent =
  | { type: "pointer"; at: [number, number] }
  | { type: "button"; button: number; held: boolean }
  | { type: "key"; place: string; held: boolean }
  | { type: "pointerLeft" | "unfocused" };

export interface Problem {
  isError: boolean;
  message: string;
  hints: string[];
  place: { label: string; file: string | null; range: [number, number] } | null;
}

export interface Control {
  name: string;
  attribute: string;
  meaning: string;
  widget: "slider" | "wholeSlider" | "toggle" | "menu" | "colour" | "linearColour";
  /** How many of its numbers make one vector or colour. */
  components: number;
  value: Setting;
  range: [number, number];
  options: string[];
  isWritten: boolean;
}

export interface Outlined {
  key: string;
  kind: string;
  detail: string | null;
  size: Size;
  dialect: string | null;
  uniforms: [name: string, type: string][];
  controls: Control[];
}

export interface Attached {
  offset: number;
  size: Size;
}

export interface Frame {
  type: "frame";
  time: number;
  /** A press and its release each get a frame. */
  hasInputWaiting: boolean;
  picture?: Attached;
  /** These two answer a new sketch. */
  loadErrors?: Problem[];
  sources?: string[];
  errors?: Problem[];
  warnings: Problem[];
  printed: string[];
  outline?: Outlined[] | null;
  viewError?: string;
  probe?: { at: Size; value: string[] } | null;
  thumbnails?: { key: string; picture: Attached; milliseconds: number | null }[];
}

export type Report =
  | Frame
  | { type: "still"; size: Size }
  | { type: "progress"; done: number; total: number }
  | { type: "failed"; problem: Problem }
  | { type: "lost" | "cancelled"; reason: string }
  | { type: "video" | "watching" | "changed" | "closed" };

export type Reply<Kind = Report> = Kind & { bytes: Uint8ClampedArray<ArrayBuffer> };

export function pixelsOf({ bytes }: Reply, { offset, size: [width, height] }: Attached): ImageData {
  return new ImageData(bytes.subarray(offset, offset + 4 * width * height), width, height);
}

/** Why a reply is not what was asked for. */
export function reasonOf(reply: Report): string {
  if (reply.type === "failed") return reply.problem.message;
  return "reason" in reply ? reply.reason : "the server cannot be reached";
}
