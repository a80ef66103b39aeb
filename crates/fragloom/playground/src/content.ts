import love from "../content/lessons/love.toml";
import scenes from "../content/lessons/scenes.toml";
import shadertoy from "../content/lessons/shadertoy.toml";
import snippets from "../content/lessons/snippets.toml";
import pictureData from "../content/pictures.toml";
import starterData from "../content/starters.toml";
import type { Course, Picture, Starter } from "./templates";

export const COURSES = [snippets, shadertoy, love, scenes] as Course[];
export const LESSONS = COURSES.flatMap((course) => course.lesson);
export const STARTERS = (starterData as { starter: Starter[] }).starter;

const { common, picture } = pictureData as { common: string; picture: Picture[] };

/** By the name that a scene or a texture menu knows each under. */
export const PICTURES = new Map(picture.map((it) => [`built-in/${it.name}.glsl`, it]));
export const BUILT_IN_FILES = Object.fromEntries([...PICTURES].map(([name, { code }]) => [name, common + code]));
