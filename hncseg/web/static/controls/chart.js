// The slider's track: the mask's area at each β, over a tick for each breakpoint.

import { colour } from "../canvas.js";

const AXIS = 16; // the height kept for the ticks and the slider's knob
const MIN_RISE = 0.02; // of the picture: a chain that grows less is drawn nearly flat

export function drawChart(context, chain, beta) {
  if (!chain) return;
  const { clientWidth: width, clientHeight: height } = context.canvas;
  const {
    breakpoints,
    shares,
    range: [low, high],
  } = chain;
  const floor = height - AXIS;
  const rise = Math.max(shares.at(-1) - shares[0], MIN_RISE);
  const x = (level) => (width * (level - low)) / (high - low);
  const y = (share) => floor - 4 - ((floor - 6) * (share - shares[0])) / rise;

  const stairs = new Path2D();
  const ticks = new Path2D();
  stairs.moveTo(0, y(shares[0]));
  breakpoints.forEach((level, k) => {
    stairs.lineTo(x(level), y(shares[k]));
    stairs.lineTo(x(level), y(shares[k + 1]));
    ticks.rect(x(level) - 0.4, floor + 5, 0.8, AXIS - 10);
  });
  stairs.lineTo(width, y(shares.at(-1)));
  const area = new Path2D(stairs);
  area.lineTo(width, floor);
  area.lineTo(0, floor);

  // One gradient with a hard stop colours all that the mask has passed.
  const ink = context.createLinearGradient(x(beta) - 0.5, 0, x(beta) + 0.5, 0);
  ink.addColorStop(0, colour("accent"));
  ink.addColorStop(1, colour("muted"));
  Object.assign(context, { fillStyle: ink, strokeStyle: ink, lineWidth: 1.5, lineJoin: "round" });
  context.stroke(stairs);
  context.fill(ticks);
  context.globalAlpha = 0.25;
  context.fill(area);

  Object.assign(context, { globalAlpha: 0.5, fillStyle: colour("quiet") });
  for (let top = 0; top < floor; top += 5) context.fillRect(x(0) - 0.5, top, 1, 2);
}
