// From the places where a mask changes along its rows to closed paths around it.
//
// Each crossing is a short upright edge with a top end (2k) and a bottom end (2k + 1). On the line
// between two rows, the ends from above and below, taken in order of x, pair up into level edges.

export function trace({ crossings, width }) {
  const stride = width + 1;
  const partner = pairEnds(crossings, stride);
  const seen = new Uint8Array(crossings.length);
  const path = new Path2D();
  const x = (end) => crossings[end >> 1] % stride;
  const y = (end) => Math.floor(crossings[end >> 1] / stride) + (end & 1);
  const middle = (end) => y(end & ~1) + 0.5;

  for (let first = 0; first < crossings.length; first++) {
    if (seen[first]) continue;
    let end = 2 * first;
    path.moveTo(x(end), middle(end));
    while (!seen[end >> 1]) {
      seen[end >> 1] = 1;
      const next = partner[end];
      // Cutting each corner by half a pixel turns stairs into slopes and keeps every centre's side.
      const run = x(next) - x(end);
      if (run !== 0) {
        path.lineTo(x(end) + Math.sign(run) / 2, y(end));
        path.lineTo(x(next) - Math.sign(run) / 2, y(end));
      }
      path.lineTo(x(next), middle(next));
      end = next ^ 1;
    }
  }
  return path;
}

/** Return for each end of an edge the end that it joins, by merging the tops with the bottoms. */
function pairEnds(crossings, stride) {
  const partner = new Uint32Array(2 * crossings.length);
  let top = 0;
  let bottom = 0;
  const nextEnd = () =>
    top < crossings.length && crossings[top] < crossings[bottom] + stride
      ? 2 * top++
      : 2 * bottom++ + 1;
  while (bottom < crossings.length) {
    const left = nextEnd();
    const right = nextEnd();
    partner[left] = right;
    partner[right] = left;
  }
  return partner;
}
