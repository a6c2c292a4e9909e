// Draws a sketch: the earlier scribbles, the strokes since, and the box.

import { cached, colour } from "../canvas.js";
import { LABELS } from "./brush.js";

const HANDLE = 8;

/** `base` is the decoded image of `sketch.base`. */
export function drawMarks(context, matrix, work, sketch, base) {
  if (!sketch) return;
  context.save();
  context.transform(matrix.a, 0, 0, matrix.d, matrix.e, matrix.f);
  context.rect(0, 0, work.width, work.height);
  context.clip();
  context.imageSmoothingEnabled = matrix.a < 1;
  if (sketch.base && base) context.drawImage(base, 0, 0);
  drawStrokes(context, sketch.strokes);
  context.restore();
  if (sketch.box) drawBox(context, matrix, sketch.box);
}

const pathOf = cached(({ points }) => {
  const path = new Path2D();
  path.moveTo(points[0] - 1e-3, points[1]); // a line of no length would not be drawn
  for (let k = 0; k < points.length; k += 2) path.lineTo(points[k], points[k + 1]);
  return path;
});

function drawStrokes(context, strokes) {
  const [object, background] = [colour("object"), colour("background")];
  context.lineCap = context.lineJoin = "round";
  for (const stroke of strokes) {
    const erases = stroke.label === LABELS.eraser;
    context.globalCompositeOperation = erases ? "destination-out" : "source-over";
    context.strokeStyle = stroke.label === LABELS.object ? object : background;
    context.lineWidth = stroke.width;
    context.stroke(pathOf(stroke));
  }
}

function drawBox(context, matrix, [x0, y0, x1, y1]) {
  const near = matrix.transformPoint({ x: x0, y: y0 });
  const far = matrix.transformPoint({ x: x1, y: y1 });
  context.strokeStyle = context.fillStyle = colour("box");
  context.lineWidth = 2;
  context.strokeRect(near.x, near.y, far.x - near.x, far.y - near.y);
  for (const x of [near.x, far.x]) {
    for (const y of [near.y, far.y])
      context.fillRect(x - HANDLE / 2, y - HANDLE / 2, HANDLE, HANDLE);
  }
}
