// The gesture that adds a stroke. Like every gesture, it takes points on the stage.

import { BACKGROUND, ERASER, withStroke } from "../model/sketch.js";

export const BRUSHES = ["object", "background", "eraser"];
const MIN_WIDTH = 1.5; // in pixels of the picture: a thinner dab could miss every pixel's centre
const MIN_STEP = 2; // on the screen: closer points would only make the request longer
const SLIVER = 3; // on the screen: the eraser leaves nothing thinner beside its path

/** `size` is the brush's width on the screen, so zooming in gives a finer one. */
export const brushWidth = (size, viewport) => Math.max(size / viewport.scale, MIN_WIDTH);

export function brush(work, viewport, start, tool, size) {
  const label = { object: work.object?.label, background: BACKGROUND, eraser: ERASER }[tool];
  const rim = label === ERASER ? brushWidth(SLIVER, viewport) : 0;
  let stroke = { label, width: brushWidth(size, viewport), points: [], rim };
  let last;
  const sketch = () => withStroke(work.sketch, stroke);
  // An undo during the stroke may have taken its object away.
  const isSound = () => tool !== "object" || work.sketch.objects.some((o) => o.label === label);

  function move(point) {
    const { x, y } = viewport.toPicture(point);
    if (last && Math.hypot(x - last.x, y - last.y) * viewport.scale < MIN_STEP) return;
    last = { x, y };
    stroke = { ...stroke, points: [...stroke.points, hundredths(x), hundredths(y)] };
    work.show(sketch());
  }

  move(start);
  const end = () => (isSound() && touches(stroke, work) ? work.commit(sketch()) : work.show(null));
  return { move, end };
}

const hundredths = (value) => Math.round(value * 100) / 100;

/** Whether the stroke's bounds meet the picture; a click beside it should not be an edit. */
function touches({ points, width }, picture) {
  return [picture.width, picture.height].every((length, axis) => {
    const along = points.filter((_, k) => k % 2 === axis);
    return along.some((at) => at > -width / 2) && along.some((at) => at < length + width / 2);
  });
}
