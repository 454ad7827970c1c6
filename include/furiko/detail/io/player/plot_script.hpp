#pragma once

#include <string_view>

namespace furiko::detail {

/// Draws the spread against time.
inline constexpr std::string_view plot_script = R"js(
class Plot {
  constructor(film, turning, canvas) {
    Object.assign(this, {film, turning, canvas});
    const finite = film.spreads.filter(isFinite);
    this.least = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
    this.most = finite.reduce((a, b) => Math.max(a, b), finite[0] ?? 0);
  }

  progressAt(x) { return this.across.partAt(x); }

  layOut(width, height) {
    this.roomy = height > 260;  // a phone has no room for the name of the axis
    const margin = 0.03 * (this.most - this.least), low = Math.floor(this.least - margin);
    this.up = new Axis(low, Math.max(Math.ceil(this.most + margin), low + 1), height - (this.roomy ? 46 : 26),
                       bottomOf(this.canvas.nextElementSibling) + 12);
    this.across = Axis.ofTime(this.film, 36 + 8 * String(low).length, width - 24);

    // A spread of zero has no place on a logarithmic scale, and leaves a gap.
    const {spreads, progress} = this.film;
    this.curve = new Path2D();
    let drawn = null;
    spreads.forEach((power, i) => {
      const point = [this.across.atPart(progress[i]), this.up.place(power)];
      if (!isFinite(power)) drawn = null;
      else if (!drawn) this.curve.moveTo(...drawn = point);
      else if (Math.hypot(point[0] - drawn[0], point[1] - drawn[1]) > 1) this.curve.lineTo(...drawn = point);
    });
  }

  drawAxes(pen) {
    drawAcross(pen, this.across, [this.up], this.roomy && 'time');
    drawUp(pen, this.up, this.across, 1, (power, x, y) => {
      const exponent = power ? withMinus(power) : '';
      pen.font = '13px system-ui, sans-serif';
      pen.fillText(exponent, x, y - 2);
      const taken = pen.measureText(exponent).width;
      pen.font = '15px system-ui, sans-serif';
      pen.fillText(power ? '10' : '1', x - taken, y + 5);
    });
  }

  markTurningPoint(pen) {
    const {up, across, turning} = this, x = across.atPart(this.film.progress[turning.frame]);
    // The name goes where the curve is high, if there is room.
    const room = pen.measureText(turning.name).width + 8;
    const onLeft = turning.name === 'burst' ? x + room > across.to + 20 : x - room > across.from;
    pen.setLineDash([3, 5]);
    strokeLine(pen, [[x, up.to], [x, up.from]], '#e9edf5', 1);
    pen.setLineDash([]);
    pen.fillStyle = '#e9edf5', pen.textAlign = onLeft ? 'right' : 'left';
    pen.fillText(turning.name, x + (onLeft ? -6 : 6), up.from - 8);
  }

  draw(progress) {
    const [pen, width, height] = freshCanvas(this.canvas);
    const size = `${width} ${height} ${bottomOf(this.canvas.nextElementSibling)}`;
    if (this.size !== size) this.layOut(width, height);
    this.size = size;
    this.drawAxes(pen);
    if (this.turning) this.markTurningPoint(pen);
    const {up} = this, x = this.across.atPart(progress), power = this.film.spreadAt(progress);

    pen.strokeStyle = '#3b4f73', pen.lineWidth = 1.5;
    pen.stroke(this.curve);
    pen.save();
    pen.beginPath();
    pen.rect(0, 0, x, height);
    pen.clip();
    pen.strokeStyle = '#7cc4ff', pen.lineWidth = 2.5;
    pen.stroke(this.curve);
    pen.restore();

    strokeLine(pen, [[x, up.to], [x, up.from]], '#ffd479', 1.5);
    fillDisc(pen, [x, isFinite(power) ? up.place(power) : up.from], 5, '#ffd479');
  }
}

// Shows 10^power, which may be far below the smallest JavaScript number.
function showPower(element, power) {
  if (!isFinite(power)) return void (element.textContent = '0');
  if (Math.abs(power) < 1.99) return void (element.textContent = (10 ** power).toPrecision(2));
  const exponent = document.createElement('sup'), whole = Math.floor(power - Math.log10(0.995));
  exponent.textContent = withMinus(whole);
  element.replaceChildren(`${Math.max(1, 10 ** (power - whole)).toFixed(1)}\u00a0\u00d7\u00a010`, exponent);
}
)js";

} // namespace furiko::detail
