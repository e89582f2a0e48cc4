// What the chart and the viewer share: sharp canvases, scales and ticks.

export const INK = "#1c2630";
export const MUTED = "#5b6875";
export const LINE = "#d9dfe5";
export const ACCENT = "#0b5a8f";
const TEXT_FONT = '11px system-ui, "DejaVu Sans", sans-serif';

export function ipaFont(size, weight = 400) {
  return `${weight} ${size}px ${getComputedStyle(document.documentElement).getPropertyValue("--ipa")}`;
}

/** Clear a canvas, size it for the screen, and return a pen that draws in CSS pixels. */
export function freshPen(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = TEXT_FONT;
  return pen;
}

/** Return a function from values to pixels, with `valueAt` for the way back. */
export function scale(low, high, lowPixel, highPixel) {
  const slope = (highPixel - lowPixel) / (high - low);
  const toPixel = (value) => lowPixel + (value - low) * slope;
  return Object.assign(toPixel, { low, high, valueAt: (pixel) => low + (pixel - lowPixel) / slope });
}

/** Return at most about so many round values in a scale's range, each with its text. */
export function ticks({ low, high }, most) {
  const rough = (high - low) / Math.max(most, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const decimals = Math.min(Math.max(0, -Math.floor(Math.log10(step))), 20);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => (first + place) * step);
  return values.map((value) => [value, value.toFixed(decimals)]);
}

export function stroke(pen, points, colour, width = 1, dashes = []) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}

export function circle(pen, x, y, radius, fill, outline, width = 1) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  if (outline) {
    pen.strokeStyle = outline;
    pen.lineWidth = width;
    pen.stroke();
  }
}

export function write(pen, text, x, y, { colour = MUTED, align = "center", font = TEXT_FONT, halo = false } = {}) {
  Object.assign(pen, { font, textAlign: align, textBaseline: "middle", fillStyle: colour });
  if (halo) {
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3.5, lineJoin: "round" });
    pen.strokeText(text, x, y);
  }
  pen.fillText(text, x, y);
}
