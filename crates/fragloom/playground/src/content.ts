import love from "../content/lessons/love.toml";
import scenes from "../content/lessons/scenes.toml";
import shadertoy from "../content/lessons/shadertoy.toml";
import snippets from "../content/lessons/snippets.toml";
import starterData from "../content/starters.toml";
import type { Course, Starter } from "./templates";

export const COURSES = [snippets, shadertoy, love, scenes] as Course[];
export const LESSONS = COURSES.flatMap((course) => course.lesson);
export const STARTERS = (starterData as { starter: Starter[] }).starter;
