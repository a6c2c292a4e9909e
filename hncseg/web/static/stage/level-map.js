// The level image in colour: bright where the mask starts, dark where it arrives last.

import { clamp } from "../clamp.js";

export const STOPS = ["#fff3a0e0", "#ffa040e0", "#d8456ce0", "#5a2a9ae0", "#0c0c30e0"];
const SHADES = 256;

export function levelMap({ values, width, height, range: [low, high] }) {
  const shades = ramp();
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  values.forEach((level, cell) => {
    pixels[cell] = shades[Math.round(clamp((level - low) / (high - low), 0, 1) * (SHADES - 1))];
  });
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.putImageData(image, 0, 0);
  return context.canvas;
}

function ramp() {
  const context = new OffscreenCanvas(SHADES, 1).getContext("2d");
  const gradient = context.createLinearGradient(0, 0, SHADES, 0);
  STOPS.forEach((stop, k) => gradient.addColorStop(k / (STOPS.length - 1), stop));
  context.fillStyle = gradient;
  context.fillRect(0, 0, SHADES, 1);
  return new Uint32Array(context.getImageData(0, 0, SHADES, 1).data.buffer);
}
