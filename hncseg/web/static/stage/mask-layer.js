// Draws the mask over the picture, as an outline, a cut-out or a map of levels.

import { cached } from "../canvas.js";
import { levelMap } from "./level-map.js";
import { trace } from "./trace.js";

const SHADE = "#0a0c1499"; // over the background: dark enough to tell, light enough to correct
const CHECKER = { side: 10, colours: ["#3b3e46", "#2c2f36"] };

const pathOf = cached(trace);
const mapOf = cached(levelMap);

export function drawMask(context, matrix, work, mask, view) {
  if (!mask) return;
  const [left, top] = [matrix.e, matrix.f];
  const [width, height] = [matrix.a * work.width, matrix.d * work.height];
  const outline = new Path2D();
  outline.addPath(pathOf(mask), matrix.scale(work.width / mask.width, work.height / mask.height));

  if (view === "levels") {
    context.imageSmoothingEnabled = false;
    context.drawImage(mapOf(work.chain), left, top, width, height);
  } else {
    const outside = new Path2D(outline);
    outside.rect(left - 1, top - 1, width + 2, height + 2); // so that no sliver of the edge shows
    context.fillStyle = view === "cutout" ? context.createPattern(checker(), "repeat") : SHADE;
    context.fill(outside, "evenodd");
  }
  if (view === "cutout") return;
  Object.assign(context, { lineJoin: "bevel", lineWidth: 3.5, strokeStyle: "#000a" });
  context.stroke(outline);
  Object.assign(context, { lineWidth: 1.5, strokeStyle: "white" });
  context.stroke(outline);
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
