#pragma once

#include <string_view>

namespace furiko::detail {

/// The axes of the plots.
inline constexpr std::string_view axes_script = R"js(
// Puts the numbers from `low` to `high` at the places from `from` to `to`.
class Axis {
  constructor(low, high, from, to) { Object.assign(this, {low, high, from, to}); }

  // Leaves a little room at both ends of a range.
  static around({low, high, size}, from, to) { return new Axis(low - size / 25, high + size / 25, from, to); }
  static ofTime(film, from, to) { return new Axis(film.times[0], film.times[film.last], from, to); }

  place(x) { return this.atPart((x - this.low) / (this.high - this.low) || 0); }
  atPart(part) { return this.from + part * (this.to - this.from); }
  partAt(place) { return (place - this.from) / (this.to - this.from); }

  // Round numbers about `spacing` apart, and no nearer than `least`. It takes two to read a scale.
  ticks(spacing, least, finest = 0) {
    const [low, high] = [this.low, this.high].sort((a, b) => a - b), unit = (high - low) / Math.abs(this.to - this.from);
    let step = Math.max(finest, roundNumber(spacing * unit));
    for (let tries = 0; tries < 9 && step > finest && multiples(step, low, high).length < 2; tries++)
      step = roundNumber(step / 2);
    const all = multiples(step, low, high), every = clamp(Math.ceil(least * unit / step), 1, all.length - 1) || 1;
    return all.filter((_, i) => i % every === 0);
  }

  // All in one style: with exponents if they would be long without.
  label(x) {
    const size = largest([this.low, this.high]), isLong = size >= 1e6 || size < 1e-3;
    return withMinus(x !== 0 && isLong ? x.toExponential().replace('+', '') : x);
  }

  widestLabel(pen) { return largest(this.ticks(50, 0).map(x => pen.measureText(this.label(x)).width)); }
}

// The lines and the numbers of a horizontal axis, over the height of each of the vertical ones.
function drawAcross(pen, across, ups, name) {
  const bottom = ups.at(-1).from;
  pen.fillStyle = '#a9b4c8', pen.textAlign = 'center';
  for (const tick of across.ticks(90, across.widestLabel(pen) + 10)) {
    const x = across.place(tick);
    for (const up of ups) strokeLine(pen, [[x, up.from], [x, up.to]], '#1c2538', 1);
    pen.fillText(across.label(tick), x, bottom + 19);
  }
  if (name) pen.fillText(name, across.atPart(0.5), bottom + 37, across.to - across.from);
}

// The same for a vertical axis. write(tick, x, y) ends a number at x.
function drawUp(pen, up, across, finest = 0, write = (tick, x, y) => pen.fillText(up.label(tick), x, y + 5)) {
  pen.fillStyle = '#a9b4c8', pen.textAlign = 'right';
  for (const tick of up.ticks(60, 18, finest)) {
    const y = up.place(tick);
    strokeLine(pen, [[across.from, y], [across.to, y]], '#1c2538', 1);
    write(tick, across.from - 8, y);
  }
  strokeLine(pen, [[across.from, up.to], [across.from, up.from], [across.to, up.from]], '#44537a', 1);
}

// Where an element ends, from the top of its figure, in the units of a drawing.
const bottomOf = element => (element.offsetTop + element.offsetHeight) / zoom();
)js";

} // namespace furiko::detail
