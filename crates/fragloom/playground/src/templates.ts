// The shapes of the data files in content/.

import type { Size, Tunings } from "./protocol";

/** Something to start from. Its first file is the one that the editor opens. */
export interface Template {
  title: string;
  /** The file that is drawn, if not the first. */
  entry?: string;
  files: Record<string, string>;
  inputs?: string[];
  tunings?: Tunings;
}

export interface Starter extends Template {
  id: string;
  summary: string;
}

export interface Lesson extends Template {
  id: string;
  text: string;
  task: string;
  hint: string;
  /** What turns the first file into the solution: pieces of it, each with its replacement. */
  solution: [string, string][];
  solution_inputs?: string[];
  /** The frame, at 60 a second, that is compared. */
  frame?: number;
}

export interface Course {
  title: string;
  lesson: Lesson[];
}

/** A built-in picture, which a shader draws. */
export interface Picture {
  name: string;
  group: string;
  size: Size;
  code: string;
}

export function solutionOf({ files, solution }: Lesson): string {
  return solution.reduce((text, [piece, better]) => text.replace(piece, () => better), Object.values(files)[0] ?? "");
}
