// Draws the masks over the picture: as outlines, as a cut-out, or with a map of levels.

import { cached } from "../canvas.js";
import { levelMap } from "./level-map.js";
import { trace } from "./trace.js";

const SHADE = "#0a0c1499"; // over the background: dark enough to tell, light enough to correct
const TINT = 0.3;
const CHECKER = { side: 10, colours: ["#c9ccd3", "#8d919b"] };

const pathOf = cached(trace);
const mapOf = cached(levelMap);

/** `look` is {view, backdrop, masks, objects, selected, chain, cutout}. */
export function drawMasks(context, matrix, work, look) {
  if (!look.masks) return;
  const frame = [matrix.e, matrix.f, matrix.a * work.width, matrix.d * work.height];
  const parts = partsOf(work, look).map((part) => ({ ...part, path: placed(part, matrix, work) }));
  if (look.view === "cutout") return drawCutout(context, frame, parts, look);
  const isLone = work.folder.mode === "objects" && parts.length <= 1 && look.objects.length <= 1;
  if (look.view === "levels" && look.chain) {
    context.imageSmoothingEnabled = false;
    context.drawImage(mapOf(look.chain), ...frame);
  } else if (isLone) {
    fillAround(context, frame, parts, SHADE);
  } else {
    context.globalAlpha = TINT;
    for (const { path, colour } of parts) {
      context.fillStyle = colour;
      context.fill(path, "evenodd");
    }
    context.globalAlpha = 1;
  }
  for (const { path, colour, isSelected } of parts.sort((a, b) => a.isSelected - b.isSelected)) {
    if (work.folder.mode !== "classes") stroke(context, path, 3.5, "#000a");
    stroke(context, path, 1.5, isLone || isSelected ? "white" : colour);
  }
}

/** Return the label of the object or class at a point of the picture, if there is one. */
export function labelAt(work, { x, y }) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  return work.sketch.objects.findLast(({ label }) => {
    const mask = work.answers.masks?.get(label);
    const scaled = mask && [(x * mask.width) / work.width, (y * mask.height) / work.height];
    return mask && context.isPointInPath(pathOf(mask), ...scaled, "evenodd");
  })?.label;
}

/** Instances, and what is on disk, have numbers that need not be those of any object. */
function partsOf({ folder }, { view, masks, objects, selected }) {
  const isOwn = folder.mode === "classes" || (folder.mode === "objects" && view !== "stored");
  return [...masks].flatMap(([label, mask]) => {
    const object = isOwn && objects.find((each) => each.label === label);
    if (isOwn && !object && view !== "stored") return [];
    const colour = object?.colour ?? folder.colours[(label - 1) % folder.colours.length];
    return { mask, colour, isSelected: folder.mode === "objects" && isOwn && label === selected };
  });
}

function placed({ mask }, matrix, { width, height }) {
  const path = new Path2D();
  path.addPath(pathOf(mask), matrix.scale(width / mask.width, height / mask.height));
  return path;
}

/** Until the soft cut-out has come, the outlines stand in for it. */
function drawCutout(context, frame, parts, { backdrop, cutout }) {
  const style = backdrop === "chequer" ? context.createPattern(checker(), "repeat") : backdrop;
  fillAround(context, frame, cutout ? [] : parts, style);
  if (cutout) context.drawImage(cutout, ...frame);
}

function fillAround(context, [left, top, width, height], parts, style) {
  const outside = new Path2D();
  for (const { path } of parts) outside.addPath(path);
  outside.rect(left - 1, top - 1, width + 2, height + 2); // so that no sliver of the edge shows
  context.fillStyle = style;
  context.fill(outside, "evenodd");
}

function stroke(context, path, lineWidth, strokeStyle) {
  Object.assign(context, { lineJoin: "bevel", lineWidth, strokeStyle });
  context.stroke(path);
}

function checker() {
  const { side, colours } = CHECKER;
  const context = new OffscreenCanvas(2 * side, 2 * side).getContext("2d");
  for (const x of [0, 1]) {
    for (const y of [0, 1]) {
      context.fillStyle = colours[x ^ y];
      context.fillRect(x * side, y * side, side, side);
    }
  }
  return context.canvas;
}
