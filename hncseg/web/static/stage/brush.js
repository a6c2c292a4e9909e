// The gesture that adds a stroke. Like every gesture, it takes points on the stage.

export const LABELS = { eraser: 0, object: 1, background: 2 };
const MIN_WIDTH = 1.5; // in pixels of the picture: a thinner dab could miss every pixel's centre
const MIN_STEP = 2; // on the screen: closer points would only make the request longer

/** `size` is the brush's width on the screen, so zooming in gives a finer one. */
export const brushWidth = (size, viewport) => Math.max(size / viewport.scale, MIN_WIDTH);

export function brush(work, viewport, start, tool, size) {
  let stroke = { label: LABELS[tool], width: brushWidth(size, viewport), points: [] };
  let last;
  const sketch = () => ({ ...work.sketch, strokes: [...work.sketch.strokes, stroke] });

  function move(point) {
    if (last && Math.hypot(point.x - last.x, point.y - last.y) < MIN_STEP) return;
    last = point;
    const { x, y } = viewport.toPicture(point);
    stroke = { ...stroke, points: [...stroke.points, hundredths(x), hundredths(y)] };
    work.show(sketch());
  }

  move(start);
  return { move, end: () => (touches(stroke, work) ? work.commit(sketch()) : work.show(null)) };
}

const hundredths = (value) => Math.round(value * 100) / 100;

/** Whether the stroke's bounds meet the picture; a click beside it should not be an edit. */
function touches({ points, width }, picture) {
  return [picture.width, picture.height].every((length, axis) => {
    const along = points.filter((_, k) => k % 2 === axis);
    return along.some((at) => at > -width / 2) && along.some((at) => at < length + width / 2);
  });
}
