// What all the canvases share.

/** A colour of the style sheet. */
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Return a function that remembers its result for each object that it is given. */
export function cached(compute) {
  const results = new WeakMap();
  return (key) => results.get(key) ?? results.set(key, compute(key)).get(key);
}

/**
 * Return a function that clears the canvas and calls `draw(context, ...inputs)` in CSS pixels,
 * unless the inputs and the canvas's size are those of the last call.
 */
export function painter(canvas, draw) {
  const context = canvas.getContext("2d");
  let last = [];
  return (...inputs) => {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    const now = [width, height, ...inputs];
    if (now.length === last.length && now.every((input, k) => input === last[k])) return;
    last = now;
    Object.assign(canvas, { width, height }); // which also clears it and resets the context
    context.scale(devicePixelRatio, devicePixelRatio);
    draw(context, ...inputs);
  };
}
