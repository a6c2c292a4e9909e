// The gesture that draws a box, moves its sides, or with a click removes it.

import { clamp } from "../clamp.js";

const REACH = 12; // on the screen: how near a side is near enough to take hold of it
const MIN_SIDE = 4; // on the screen: a smaller box is taken for a click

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

export function boxCursor(box, viewport, point) {
  const [across, down] = sidesAt(box, viewport, point);
  const side = { 1: "n", 3: "s", [-1]: "" }[down] + { 0: "w", 2: "e", [-1]: "" }[across];
  return side ? `${side}-resize` : "crosshair";
}

export function box(work, viewport, start) {
  function pixelAt(point) {
    const { x, y } = viewport.toPicture(point);
    return [clamp(Math.round(x), 0, work.width), clamp(Math.round(y), 0, work.height)];
  }

  const grabbed = sidesAt(work.sketch.box, viewport, start).filter((side) => side >= 0);
  const held = grabbed.length ? grabbed : [2, 3];
  const corners = grabbed.length ? [...work.sketch.box] : [...pixelAt(start), ...pixelAt(start)];

  function sketch() {
    const [xa, ya, xb, yb] = corners;
    const large = Math.min(Math.abs(xb - xa), Math.abs(yb - ya)) * viewport.scale >= MIN_SIDE;
    const sorted = [Math.min(xa, xb), Math.min(ya, yb), Math.max(xa, xb), Math.max(ya, yb)];
    return { ...work.sketch, box: large ? sorted : null };
  }

  return {
    move(point) {
      for (const side of held) corners[side] = pixelAt(point)[side % 2];
      work.show(sketch());
    },
    end: () =>
      `${sketch().box}` === `${work.sketch.box}` ? work.show(null) : work.commit(sketch()),
  };
}
