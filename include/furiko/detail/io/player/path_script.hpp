#pragma once

#include <string_view>

namespace furiko::detail {

/// The way from frame to frame, and the lines that show it.
inline constexpr std::string_view path_script = R"js(
// How a member gets from frame i to the next: in one piece, or in two with a break between them. A piece is
// known `from` one part of the interval `to` another, is shown `until` a part, and gives coordinate k `at` one.
function piecesOf(film, i, member) {
  const next = Math.min(i + 1, film.last), {breaks, times} = film, broken = breaks.of(i, member);
  // No spline reaches across a break.
  const frames = [breaks.of(i - 1, member) ? i : Math.max(i - 1, 0), i, next,
                  breaks.of(next, member) ? next : Math.min(next + 1, film.last)];
  const [a, b, c, d] = frames.map(j => film.frame(j).subarray(member * film.width));
  const [ta, tb, tc, td] = frames.map(j => times[j]);
  if (!broken) {  // Catmull-Rom
    const leave = (tc - tb) / (tc - ta) || 0, arrive = (tc - tb) / (td - tb) || 0;
    return [{from: 0, to: 1, until: Infinity, at: (s, k) => b[k] + s * s * (3 - 2 * s) * (c[k] - b[k]) +
             s * (1 - s) * ((1 - s) * leave * (c[k] - a[k]) - s * arrive * (d[k] - b[k]))}];
  }
  const {part, before, after} = broken;
  if (part === undefined)
    return [{from: 0, to: 0, until: 0.5, isHeld: true, at: (_, k) => b[k]},
            {from: 1, to: 1, until: Infinity, isHeld: true, at: (_, k) => c[k]}];
  return [{from: 0, to: part, until: part, at: (s, k) => b[k] + s * (tc - tb) * before[k]},
          {from: part, to: 1, until: Infinity, at: (s, k) => c[k] - (1 - s) * (tc - tb) * after[k]}];
}

const pieceAt = (pieces, s) => pieces.find(piece => s < piece.until || s === 0);

// Strokes a member's way between two moments, with a gap at each break. place(at, progress) gives a point of it.
function strokePath(pen, film, member, [from, to], place, style, width) {
  const [first, start] = film.locate(from), [last, end] = film.locate(to);
  const detail = clamp(Math.round(30000 / film.drawn / film.last), 1, 6);  // more points would slow the page
  pen.beginPath();
  for (let i = first; i <= last; i++)
    piecesOf(film, i, member).forEach((piece, n) => {
      const low = Math.max(piece.from, i === first ? start : 0), high = Math.min(piece.to, i === last ? end : 1);
      const span = (film.progress[i + 1] ?? 0) - film.progress[i];
      for (let j = 0; j <= detail && low <= high; j++) {
        const s = low + (high - low) * j / detail, [x, y] = place(k => piece.at(s, k), film.progress[i] + s * span);
        if (n > 0 && j === 0) pen.moveTo(x + 0.01, y);  // a lone sample still makes a dot
        pen.lineTo(x, y);
      }
    });
  pen.strokeStyle = style, pen.lineWidth = width;
  pen.stroke();
}

// The whole way so far. It is too long to be stroked for every picture, so what is past stays in a layer.
class Trace {
  constructor(film) { Object.assign(this, {film, layer: new Layer()}); }

  // stroke(pen, [from, to]) draws a part of it, which looks the same for as long as `view` does.
  draw(pen, progress, view, stroke) {
    const {film, layer} = this, batch = 64, past = Math.floor(film.locate(progress)[0] / batch) * batch;
    if (layer.renews(pen, view, past < this.done)) this.done = 0;
    for (; this.done < past; this.done += batch)
      stroke(layer.pen, [film.progress[this.done], film.progress[this.done + batch]]);
    layer.showOn(pen);
    stroke(pen, [film.progress[past], progress]);
  }
}
)js";

} // namespace furiko::detail
