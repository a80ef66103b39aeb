// The server's messages, and what the page makes of them.

import type { Attached, Report } from "./messages";

export type * from "./messages";
export type Size = Attached["size"];

/** A report with its bytes. `closed` stands in for one that never came. */
export type Reply<Kind = Report | { type: "closed" }> = Kind & { bytes: Uint8ClampedArray<ArrayBuffer> };

export function pixelsOf({ bytes }: Reply<unknown>, { offset, size: [width, height] }: Attached): ImageData {
  return new ImageData(bytes.subarray(offset, offset + 4 * width * height), width, height);
}

/** Why a reply is not what was asked for. */
export function reasonOf(reply: Reply): string {
  if (reply.type === "failed") return reply.error.message;
  return "reason" in reply ? reply.reason : "the server cannot be reached";
}
