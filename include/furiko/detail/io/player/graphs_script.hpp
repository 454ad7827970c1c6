#pragma once

#include <string_view>

namespace furiko::detail {

/// Draws the components of a model that has no figure: each against time, and one against another.
inline constexpr std::string_view graphs_script = R"js(
// Three digits, or as many as show a 500th of the range.
function valueText(x, {size}) {
  const digits = Math.floor(Math.log10(Math.abs(x))) + 1 + Math.ceil(Math.log10(500 / size));
  return withMinus(x.toPrecision(clamp(digits, 3, 16)).replace('+', ''));
}

// Those of the frames, widened to where each side of a break is followed to.
function drawnRanges(film) {
  const ranges = film.ranges.map(range => ({...range}));
  for (let i = 0; i < film.last; i++)
    for (let m = 0; m < film.drawn; m++) {
      const part = film.breaks.of(i, m)?.part;
      for (const {at} of part === undefined ? [] : piecesOf(film, i, m))
        ranges.forEach((range, k) => Object.assign(range, {low: Math.min(range.low, at(part, k)),
                                                           high: Math.max(range.high, at(part, k))}));
    }
  return ranges;
}

const markMembers = (pen, film, progress, place) => {
  for (let m = film.drawn - 1; m >= 0; m--)
    fillDisc(pen, place(film.at(progress, m), progress), film.drawn > 1 ? 3.5 : 5, tint(memberHue(film, m), 1, 85));
};

// It takes the place of the `Stage`.
class Graphs {
  constructor(film, canvas) {
    Object.assign(this, {film, canvas, size: 1, curves: new Layer(), rows: [...byId('values').children]});
    this.ranges = drawnRanges(film);
    this.rows.splice(film.width).forEach(row => row.remove());
    if (film.width > 1) this.phase = new PhasePlot(film, this.ranges, this.rows.map(row => row.firstChild.textContent));
    byId('phase').hidden = !this.phase;
    byId('values').hidden = false;
    byId('scene').classList.add('graphs');
    canvas.ariaLabel = 'Each component against time';
    const steps = film.times.map((_, i) => film.toScale(difference(film.frame(i), film.frame(Math.max(i - 1, 0)))));
    this.swingTime = swingTime(film, steps.map(step => largest(step.subarray(0, film.width))));
  }

  get view() { return this.phase?.view; }
  set view(fields) { if (this.phase) this.phase.view = fields; }

  progressAt(x) { return this.across.partAt(x); }

  draw(progress) {
    const {film, rows, curves} = this, [pen, width] = freshCanvas(this.canvas), now = film.at(progress, 0);
    rows.forEach((row, k) => row.lastChild.textContent = valueText(now(k), film.ranges[k]));
    const ups = rows.map((row, k) => Axis.around(this.ranges[k], bottomOf(row) - 6, bottomOf(row.lastChild) + 6));
    const across = this.across = Axis.ofTime(film, 20 + largest(ups.map(up => up.widestLabel(pen))), width - 24);
    drawAcross(pen, across, ups, 'time');
    for (const up of ups) drawUp(pen, up, across);

    const places = ups.map((up, k) => (at, moment) => [across.atPart(moment), up.place(at(k))]);
    if (curves.renews(pen, ups.map(up => [up.from, up.to])))
      for (const place of places)
        for (let m = film.drawn - 1; m >= 0; m--)
          strokePath(curves.pen, film, m, [0, 1], place, tint(memberHue(film, m)), film.drawn > 1 ? 1 : 1.6);
    const x = across.atPart(progress);
    curves.showOn(pen, Infinity, 0.28);
    curves.showOn(pen, x);
    for (const up of ups) strokeLine(pen, [[x, up.from], [x, up.to]], '#ffd479', 1.5);
    for (const place of places) markMembers(pen, film, progress, place);
    this.phase?.draw(progress);
  }
}

class PhasePlot {
  constructor(film, ranges, names) {
    Object.assign(this, {film, ranges, names, canvas: byId('portrait'), trace: new Trace(film)});
    for (const id of ['across', 'up']) byId(id).append(...names.map(name => new Option(name)));
    // Two make a plane. With more, the first and the third are the usual view of an attractor.
    this.view = {across: 0, up: Math.min(names.length - 1, 2)};
  }

  get view() { return {across: byId('across').selectedIndex, up: byId('up').selectedIndex}; }
  set view(fields) {
    for (const id of ['across', 'up']) if (fields[id] in this.names) byId(id).selectedIndex = fields[id];
  }

  draw(progress) {
    const {film, names} = this, [pen, width, height] = freshCanvas(this.canvas), {across: j, up: k} = this.view;
    const up = Axis.around(this.ranges[k], height - 46, bottomOf(this.canvas.nextElementSibling) + 12);
    const across = Axis.around(this.ranges[j], 40 + up.widestLabel(pen), width - 24);
    drawAcross(pen, across, [up], names[j]);
    drawUp(pen, up, across);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.textAlign = 'center';
    pen.fillText(names[k], -up.atPart(0.5), 22, up.from - up.to);
    pen.restore();

    const place = at => [across.place(at(j)), up.place(at(k))];
    this.trace.draw(pen, progress, [j, k, up.to], (on, span) => {
      for (let m = film.drawn - 1; m >= 0; m--)
        strokePath(on, film, m, span, place, tint(memberHue(film, m), 0.75), 1.2);
    });
    markMembers(pen, film, progress, place);
  }
}
)js";

} // namespace furiko::detail
