// A sketch is all that the user has said about a picture, and is never changed in place:
// {base, dropped, strokes, objects: [{label, box, beta, name, colour, clicks}], channels, stain}.

export const ERASER = 0;
export const BACKGROUND = 2; // among objects; among classes it is a label like any other

export const isBlank = ({ base, strokes, objects }) =>
  !(base || strokes.length || objects.some(({ box, beta }) => box || beta));

export const cleared = (sketch) => ({
  ...sketch,
  base: null,
  dropped: [],
  strokes: [],
  objects: sketch.objects.map((object) => ({ ...object, box: null, beta: 0, clicks: [] })),
});

export const withObject = (sketch, label, change) => ({
  ...sketch,
  objects: sketch.objects.map((each) => (each.label === label ? { ...each, ...change } : each)),
});

/** A dab on an object is also a click, since a model takes those in order. */
export function withStroke(sketch, stroke) {
  const { label, points, width } = stroke;
  const isDab = points.every((at, k) => Math.abs(at - points[k % 2]) < width / 2);
  const object = isDab && sketch.objects.find((each) => each.label === label);
  const clicks = object && [...object.clicks, points.slice(0, 2).map(Math.floor)];
  const changed = object ? withObject(sketch, label, { clicks }) : sketch;
  return { ...changed, strokes: [...sketch.strokes, stroke] };
}

export const withoutObject = (sketch, label) => ({
  ...sketch,
  dropped: [...sketch.dropped, label],
  strokes: sketch.strokes.filter((stroke) => stroke.label !== label),
  objects: sketch.objects.filter((object) => object.label !== label),
});

/** Return the sketch with one more object, or null if the labels have run out. */
export function withNewObject(sketch, { mode, colours, highestLabel }, like) {
  const used = new Set(sketch.objects.map(({ label }) => label));
  if (mode !== "classes") used.add(BACKGROUND);
  let label = 1;
  while (used.has(label)) label++;
  if (label > highestLabel) return null;
  const colour = colours[label <= 2 ? label - 1 : 2 + ((label - 3) % (colours.length - 2))];
  const object = { label, box: null, beta: 0, name: "", colour, clicks: [], ...like };
  return { ...sketch, objects: [...sketch.objects, object] };
}

export const viewOf = ({ channels, stain }) => `${channels}|${stain ?? ""}`;

/** Whether two sketches pose the same cuts. Names, colours and β play no part in that. */
export const sameCuts = (a, b) =>
  Boolean(a && b) &&
  a.base === b.base &&
  a.dropped === b.dropped &&
  a.strokes === b.strokes &&
  viewOf(a) === viewOf(b) &&
  alike(a, b, ({ label, box }) => `${label}:${box}`);

export const sameResult = (a, b) => sameCuts(a, b) && alike(a, b, ({ beta }) => beta);

const alike = (a, b, part) => a.objects.map(part).join(";") === b.objects.map(part).join(";");
