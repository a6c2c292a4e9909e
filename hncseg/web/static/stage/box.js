// The gesture that draws the selected object's box, or moves it or its sides.

import { clamp } from "../clamp.js";
import { withObject } from "../model/sketch.js";

const REACH = 12; // on the screen: how near a side is near enough to take hold of it
const MIN_SIDE = 4; // on the screen: a smaller box is taken for a slip

/** Return the places in the box's [x0, y0, x1, y1] of the x and y side held at a point, or -1. */
function sidesAt(box, viewport, point) {
  if (!box) return [-1, -1];
  const { x, y } = viewport.toPicture(point);
  const reach = REACH / viewport.scale;
  const around = [x, y].every((at, axis) => box[axis] - reach < at && at < box[axis + 2] + reach);
  return [x, y].map((at, axis) => {
    const nearest = at < (box[axis] + box[axis + 2]) / 2 ? axis : axis + 2;
    return around && Math.abs(at - box[nearest]) < reach ? nearest : -1;
  });
}

const holds = (box, { x, y }) => box && box[0] < x && x < box[2] && box[1] < y && y < box[3];

export function boxCursor(box, viewport, point) {
  const [across, down] = sidesAt(box, viewport, point);
  const side = { 1: "n", 3: "s", [-1]: "" }[down] + { 0: "w", 2: "e", [-1]: "" }[across];
  if (side) return `${side}-resize`;
  return holds(box, viewport.toPicture(point)) ? "move" : "crosshair";
}

export function box(work, viewport, start) {
  const { label, box: before } = work.object;
  const origin = viewport.toPicture(start);
  const sizes = [work.width, work.height];
  const grabbed = sidesAt(before, viewport, start).filter((side) => side >= 0);
  let after = before;

  function moved(point) {
    const shifts = [point.x - origin.x, point.y - origin.y].map((shift, axis) =>
      clamp(Math.round(shift), -before[axis], sizes[axis] - before[axis + 2]),
    );
    return before.map((at, side) => at + shifts[side % 2]);
  }

  function stretched(point) {
    const pixelOf = ({ x, y }) => [x, y].map((at, axis) => clamp(Math.round(at), 0, sizes[axis]));
    const corners = grabbed.length ? [...before] : [...pixelOf(origin), 0, 0];
    for (const side of grabbed.length ? grabbed : [2, 3]) corners[side] = pixelOf(point)[side % 2];
    const [xa, ya, xb, yb] = corners;
    const isSlip = Math.min(Math.abs(xb - xa), Math.abs(yb - ya)) * viewport.scale < MIN_SIDE;
    const sorted = [Math.min(xa, xb), Math.min(ya, yb), Math.max(xa, xb), Math.max(ya, yb)];
    return isSlip ? before : sorted;
  }

  const follow = !grabbed.length && holds(before, origin) ? moved : stretched;
  const sketch = () => withObject(work.sketch, label, { box: after });
  return {
    isDrag: true,
    move(point) {
      const place = viewport.toPicture(point);
      const distance = Math.hypot(place.x - origin.x, place.y - origin.y) * viewport.scale;
      after = distance < 1 ? before : follow(place);
      work.show(sketch());
    },
    end: () => (`${after}` === `${before}` ? work.show(null) : work.commit(sketch())),
  };
}
