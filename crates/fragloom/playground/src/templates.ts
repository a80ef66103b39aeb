// The shapes of the data files in content/.

import type { TuningTable } from "./work/draft";

/** Something to start from. Its first file is the one that the editor opens. */
export interface Template {
  title: string;
  /** The file that is drawn, if not the first. */
  entry?: string;
  files: Record<string, string>;
  inputs?: string[];
  tunings?: TuningTable;
  alpha?: boolean;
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
  /** Answers that are right too, and draw a slightly different picture. */
  other_solutions?: [string, string][][];
  solution_inputs?: string[];
  /** The frame, at 60 a second, that is compared. */
  frame?: number;
  checks?: Check[];
}

/** A further comparison, which an answer fails if it only imitates the target. */
export interface Check {
  frame?: number;
  tunings?: TuningTable;
  /** What the learner is then told. */
  otherwise: string;
}

export interface Course {
  title: string;
  lesson: Lesson[];
}
