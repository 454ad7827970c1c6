#pragma once

#include <string_view>

namespace furiko::detail {

/// What the stage and the plots all need for drawing.
inline constexpr std::string_view canvas_script = R"js(
// Drawings are measured in sixteenths of a rem, so that they grow with the page's text. This is one in pixels.
const zoom = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;

// Matches a canvas to the screen's pixels, clears it, and returns its pen and size.
function freshCanvas(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight, pen = canvas.getContext('2d');
  const pixels = [width, height].map(size => Math.round(size * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const unit = zoom();
  pen.setTransform(unit * devicePixelRatio, 0, 0, unit * devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width / unit + 1, height / unit + 1);
  pen.lineCap = pen.lineJoin = 'round';
  pen.font = '15px system-ui, sans-serif';
  return [pen, width / unit, height / unit];
}

// A drawing that is kept from one picture of a canvas to the next.
class Layer {
  constructor() { this.pen = document.createElement('canvas').getContext('2d'); }

  // Starts afresh if it is told to, or if the view or the canvas has changed, and tells whether it did.
  renews(pen, view, isStale = false) {
    const {width, height} = pen.canvas, key = `${width} ${height} ${pen.getTransform()} ${view}`;
    if (key === this.key && !isStale) return false;
    this.key = key;
    Object.assign(this.pen.canvas, {width, height});
    this.pen.setTransform(pen.getTransform());
    this.pen.lineCap = this.pen.lineJoin = 'round';
    return true;
  }

  // Its part from the left edge up to x.
  showOn(pen, x = Infinity, alpha = 1) {
    const {canvas} = this.pen, width = Math.min(canvas.width, Math.ceil(x * pen.getTransform().a));
    if (!(width > 0 && canvas.height > 0)) return;
    pen.save();
    pen.resetTransform();
    pen.globalAlpha = alpha;
    pen.drawImage(canvas, 0, 0, width, canvas.height, 0, 0, width, canvas.height);
    pen.restore();
  }
}

// Members run from red to violet, and a single one is blue.
const memberHue = (film, member) => film.drawn > 1 ? 290 * member / (film.drawn - 1) : 205;
const tint = (hue, alpha = 1, lightness = 68) => `hsla(${hue},92%,${lightness}%,${alpha})`;

function fillDisc(pen, [x, y], radius, style) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = style;
  pen.fill();
}

function strokeLine(pen, points, style, width) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = style, pen.lineWidth = width;
  pen.stroke();
}

// The nearest of 1, 2, 5, 10, 20...
function roundNumber(x) {
  const power = 10 ** Math.floor(Math.log10(x));
  return power * (x < 1.42 * power ? 1 : x < 3.17 * power ? 2 : x < 7.08 * power ? 5 : 10);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step - 1e-9), count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({length: clamp(count || 0, 0, 200)}, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

const withMinus = x => String(x).replace(/-/g, '\u2212');
)js";

} // namespace furiko::detail
