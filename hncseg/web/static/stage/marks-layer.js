// Draws a sketch: the earlier scribbles, the strokes since, and the boxes.

import { cached, colour } from "../canvas.js";
import { BACKGROUND, ERASER } from "../model/sketch.js";

const HANDLE = 8;
const THINNEST = 2; // on the screen, so that no mark is lost to sight when zooming out

/** `under` has the pixels of the base and of the first strokes; `selected` is a label. */
export function drawMarks(context, matrix, work, sketch, under, selected) {
  if (!sketch) return;
  context.save();
  context.transform(matrix.a, 0, 0, matrix.d, matrix.e, matrix.f);
  context.rect(0, 0, work.width, work.height);
  context.clip();
  context.imageSmoothingEnabled = matrix.a < 1;
  if (under) context.drawImage(under.bitmap, 0, 0);
  drawStrokes(context, sketch, under?.strokes.length ?? 0, THINNEST / matrix.a);
  context.restore();
  for (const object of sketch.objects.filter(({ box }) => box)) {
    const isSelected = object.label === selected;
    context.strokeStyle = context.fillStyle = isSelected ? colour("box") : object.colour;
    drawBox(context, matrix, object.box, isSelected);
  }
}

const pathOf = cached(({ points }) => {
  const path = new Path2D();
  path.moveTo(points[0] - 1e-3, points[1]); // a line of no length would not be drawn
  for (let k = 0; k < points.length; k += 2) path.lineTo(points[k], points[k + 1]);
  return path;
});

function drawStrokes(context, { strokes, objects }, first, thinnest) {
  const colours = new Map([[BACKGROUND, colour("background")]]);
  for (const object of objects) colours.set(object.label, object.colour);
  context.lineCap = context.lineJoin = "round";
  for (const stroke of strokes.slice(first)) {
    const erases = stroke.label === ERASER;
    context.globalCompositeOperation = erases ? "destination-out" : "source-over";
    context.strokeStyle = colours.get(stroke.label) ?? "black";
    context.lineWidth = erases ? stroke.width : Math.max(stroke.width, thinnest);
    context.stroke(pathOf(stroke));
  }
}

function drawBox(context, matrix, [x0, y0, x1, y1], isSelected) {
  const near = matrix.transformPoint({ x: x0, y: y0 });
  const far = matrix.transformPoint({ x: x1, y: y1 });
  context.lineWidth = isSelected ? 2 : 1;
  context.strokeRect(near.x, near.y, far.x - near.x, far.y - near.y);
  for (const x of isSelected ? [near.x, far.x] : []) {
    for (const y of [near.y, far.y]) {
      context.fillRect(x - HANDLE / 2, y - HANDLE / 2, HANDLE, HANDLE);
    }
  }
}
