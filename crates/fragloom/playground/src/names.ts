// Names of files, which start from the served folder and have `/` between their parts.

import type { About } from "./protocol";

export const isScene = (name: string): boolean => /\.fl$/i.test(name);
export const isManifest = (name: string): boolean => /\.toml$/i.test(name);
export const isJson = (name: string): boolean => /\.json$/i.test(name);
export const isLone = (name: string): boolean => !isScene(name) && !isManifest(name) && !isJson(name);
export const isVideo = (name: string): boolean => /\.(mp4|m4v|mov|webm|mkv|avi|ogv)$/i.test(name);
export const isSound = (name: string): boolean => /\.(wav|mp3|ogg|flac)$/i.test(name);
export const isMedia = (name: string): boolean =>
  /\.(png|jpe?g|webp|gif|bmp|tiff?|exr|hdr|avif|heic)$/i.test(name) || isVideo(name) || isSound(name);
export const isCode = ({ dialects }: About, name: string): boolean =>
  [".fp", ".shader", ".shadertoy.toml", ...dialects.flatMap(({ endings }) => endings)].some((end) =>
    `/${name}`.toLowerCase().endsWith(end),
  );
export const isBuiltIn = (name: string): boolean => /(^|\/)built-in\/[^/]+$/.test(name);

/** Empty, or with a `/` at its end. */
export const folderOf = (name: string): string => name.replace(/[^/]*$/, "");
export const extensionOf = (name: string): string => name.match(/\.[^./]*$/)?.[0] ?? "";
export const stemOf = (name: string): string => name.replace(/^.*\//, "").replace(/\.[^.]*$/, "");

/** What a file in `folder` calls the other. */
export function relative(folder: string, name: string): string {
  if (name.startsWith(folder)) return name.slice(folder.length);
  return `../${relative(folderOf(folder.slice(0, -1)), name)}`;
}

/** The reverse. */
export function joined(folder: string, name: string): string {
  if (name.startsWith("./")) return joined(folder, name.slice(2));
  return name.startsWith("../") && folder ? joined(folderOf(folder.slice(0, -1)), name.slice(3)) : folder + name;
}

/** No part of a name that is saved may be empty, or start with a dot. */
export const NAME_PATTERN = String.raw`\s*[^\s.\/\\][^\/\\]*(\/[^.\/\\][^\/\\]*)*`;
