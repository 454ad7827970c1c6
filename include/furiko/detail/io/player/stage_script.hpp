#pragma once

#include <string_view>

namespace furiko::detail {

/// Draws the figure of a model: its rods, bobs and carts.
inline constexpr std::string_view stage_script = R"js(
class Stage {
  constructor(film, canvas) {
    Object.assign(this, {film, canvas, trace: new Trace(film)});
    // Bobs without rods are bodies. Where colours do not tell the members apart, they tell the bodies.
    this.hues = film.drawn === 1 && !film.rods && film.bobs > 1
        ? Array.from({length: film.bobs}, (_, bob) => (205 + 360 * bob / film.bobs) % 360) : null;
    this.length = film.rodLengths(film.frame(0), 0);
    this.measure(false);
    // The camera goes along with carts that travel far.
    const [wide, deep] = this.boxes[film.last].extent;
    if (film.carts && this.length && Math.max(wide, deep) > 5 * this.length) this.measure(true);
    // One view of a motion that grows a hundredfold in its second half would show the first as a few pixels.
    const [half, whole] = [film.last >> 1, film.last].map(i => Math.max(this.boxes[i].span, this.length));
    this.zooms = half > 0 && whole > 100 * half;
    this.frameFor(film.last);
    this.solid = this.extent[1] > 1e-3 * this.size;
    this.look(this.solid ? -0.5 : 0, this.solid ? 0.4 : 0);
    this.swingTime = swingTime(film, this.tipSteps.map((step, i) => step / this.sizeAt(i)));
  }

  get view() { return this.solid ? {yaw: this.yaw, pitch: this.pitch} : {}; }
  set view({yaw, pitch}) { if (this.solid) this.look(yaw ?? this.yaw, pitch ?? this.pitch); }

  // The angles are rounded to keep the address short.
  look(yaw, pitch) {
    [this.yaw, this.pitch] = [yaw, clamp(pitch, 0, Math.PI / 2)].map(angle => Number(angle.toFixed(3)));
  }

  anchor(points) {
    const {drawn, width} = this.film, mean = [0, 0, 0];
    for (let m = 0; this.follows && m < drawn; m++)
      for (const axis of [0, 1]) mean[axis] += points[m * width + axis] / drawn;
    return mean;
  }

  // Finds for each frame the box that holds the motion so far, and how far the tip has moved since the last.
  measure(follows) {
    Object.assign(this, {follows, boxes: [], tipSteps: []});
    const {film} = this, low = [Infinity, Infinity, Infinity], high = low.map(x => -x);
    let tip;
    for (let i = 0; i <= film.last; i++) {
      const points = film.unpack(i), anchor = this.anchor(points);
      for (let axis = 0; axis < 3; axis++)
        for (let k = axis; k < points.length; k += 3) {
          low[axis] = Math.min(low[axis], points[k] - anchor[axis]);
          high[axis] = Math.max(high[axis], points[k] - anchor[axis]);
        }
      const extent = difference(high, low);
      this.boxes.push({extent, span: largest(extent), centre: high.map((x, axis) => (x + low[axis]) / 2)});
      const now = anchor.map((a, axis) => points[film.width - 3 + axis] - a);
      this.tipSteps.push(Math.hypot(...difference(now, tip ?? now)));
      tip = now;
    }
  }

  // Without rods to give it a scale, a view that widens starts with room for the first tenth of the run.
  boxAt(frame) {
    const {last, rods} = this.film;
    return this.boxes[this.zooms ? Math.max(frame, rods ? 0 : Math.ceil(last / 10)) : last];
  }

  sizeAt(frame) {
    const {span} = this.boxAt(frame);
    return (this.zooms ? Math.max(this.length, span) : this.length || span) || 1;
  }

  frameFor(frame) {
    ({extent: this.extent, centre: this.centre} = this.boxAt(frame));
    this.size = this.sizeAt(frame);
  }

  aim(points, width, height) {
    const anchor = this.anchor(points), [cx, cy, cz] = this.focus = this.centre.map((c, i) => c + anchor[i]);
    const [cosYaw, sinYaw] = [Math.cos(this.yaw), Math.sin(this.yaw)];
    const [cosPitch, sinPitch] = [Math.cos(this.pitch), Math.sin(this.pitch)];
    const wide = Math.max(Math.hypot(this.extent[0], this.extent[1]), this.size / 2);
    const tall = Math.max(this.extent[2] * cosPitch + wide * sinPitch, this.size / 2);
    const top = this.film.carts ? 32 : 0;  // keeps the rail clear of the time
    const scale = this.scale = 0.86 * Math.min(width / wide, Math.max(height - top, 1) / tall);
    this.project = (x, y, z) => [
      width / 2 + scale * ((x - cx) * cosYaw - (y - cy) * sinYaw),
      (height + top) / 2 - scale * ((z - cz) * cosPitch + ((x - cx) * sinYaw + (y - cy) * cosYaw) * sinPitch)];
    this.place = (p, k) => this.project(p[k], p[k + 1], p[k + 2]);
  }

  draw(progress) {
    const {film} = this, [pen, width, height] = freshCanvas(this.canvas);
    const {points, held} = film.pose(progress), [frame, part] = film.locate(progress);
    this.frameFor(frame + (held[0] ? Math.round(part) : Math.ceil(part)));
    this.aim(points, width, height);
    const unit = clamp(Math.min(this.scale * this.size, 0.6 * height) / 260, 0.6, 2);
    if (this.solid) this.drawFloor(pen, points, Math.max(width, height) / 2);
    else if (film.carts) this.drawRail(pen, points, width);

    if (!film.rods) this.drawTrace(pen, progress, unit);
    const groups = this.groups(points);
    this.drawTrails(pen, progress, groups.filter(group => !held[group.member]), unit);
    for (const group of groups) this.drawMember(pen, points, group, unit);
  }

  // Members that cover each other are drawn once. Their colours add up to white.
  groups(points) {
    const {drawn, width} = this.film, groups = [];
    const covers = (a, b) => points.subarray(a * width, (a + 1) * width)
        .every((x, k) => Math.abs(x - points[b * width + k]) * this.scale < 0.5);
    for (let first = 0, end = 1; first < drawn; first = end++) {
      while (end < drawn && covers(first, end)) end++;
      const share = drawn > 1 ? (end - first - 1) / (drawn - 1) : 0.5;
      const hue = memberHue(this.film, (first + end - 1) / 2);
      groups.push({member: first, weight: 0.4 + 0.6 * Math.sqrt((end - first) / drawn),
                   colour: (alpha, bob) => this.hues ? tint(this.hues[bob] ?? hue, alpha) : tint(hue, alpha, 63 + 35 * share)});
    }
    return groups;
  }

  // The bobs that leave a line behind: the tip of a pendulum, or as many bodies as can be followed by eye.
  get trailing() {
    const {bobs, rods, width} = this.film;
    return Array.from({length: clamp(bobs, 1, rods ? 1 : 10)}, (_, n) => ({
      bob: bobs - 1 - n, place: at => this.project(...[3, 2, 1].map(back => at(width - 3 * n - back)))}));
  }

  // What bodies leave behind is their orbit or their attractor, so it stays. One member shows it well enough.
  drawTrace(pen, progress, unit) {
    this.trace.draw(pen, progress, [this.yaw, this.pitch, this.scale, this.focus], (on, span) => {
      for (const {bob, place} of this.trailing)
        strokePath(on, this.film, 0, span, place, tint(this.hues?.[bob] ?? 205, 0.5), Math.max(1, 0.8 * unit));
    });
  }

  drawTrails(pen, progress, groups, unit) {
    const {film} = this, pieces = film.drawn > 1 ? 2 : 24, each = 12;
    const span = pieces * this.swingTime / 4 / Math.abs(film.duration);
    let [first] = film.locate(progress);
    if (!(span * film.last > 2 && film.duration) || film.breaks.anyJumps(first)) return;
    // A trail ends at a jump, through which it would be a guess.
    while (first > 0 && !film.breaks.anyJumps(first - 1) && film.progress[first] > progress - span) first--;
    const moments = Array.from({length: pieces * each + 1}, (_, i) =>
        Math.max(film.progress[first], progress - span * i / (pieces * each)));
    const [strength, thick] = film.rods ? [0.5, 1.5] : [1, 2.2];  // a body's trail must stand out from its trace
    pen.lineCap = 'butt';
    for (const {member, colour} of groups) {
      const path = moments.map(moment => film.at(moment, member));
      for (const {bob, place} of this.trailing) {
        const trail = path.map(place);
        for (let piece = 0; piece < pieces; piece++) {
          const part = trail.slice(piece * each, (piece + 1) * each + 1);
          const fading = pen.createLinearGradient(...part[0], ...part[each]);
          for (const end of [0, 1]) fading.addColorStop(end, colour(strength * (1 - (piece + end) / pieces) ** 1.5, bob));
          strokeLine(pen, part, fading, thick * unit);
        }
      }
    }
    pen.lineCap = 'round';
  }

  drawMember(pen, points, {member, colour, weight}, unit) {
    const {film} = this, at = k => this.place(points, member * film.width + k), thick = weight * unit;
    const disc = ([x, y], radius) => { pen.moveTo(x + radius, y); pen.arc(x, y, radius, 0, 2 * Math.PI); };
    pen.fillStyle = '#33456b', pen.strokeStyle = colour(1), pen.lineWidth = 1.5 * thick;
    for (let k = 0; k < film.firstRod; k += 3) {
      const [x, y] = at(k), box = [x - 26 * unit, y - 12 * unit, 52 * unit, 24 * unit];
      pen.fillRect(...box);
      pen.strokeRect(...box);
    }
    pen.beginPath();
    for (let k = film.firstRod; k < film.firstBob; k += 6) { pen.moveTo(...at(k)); pen.lineTo(...at(k + 3)); }
    pen.lineWidth = (film.rods > 20 ? 2 : 4.5) * thick;
    pen.stroke();

    pen.beginPath();
    for (let k = film.firstRod; film.rods <= 20 && k < film.firstBob; k += 3) disc(at(k), 5.5 * thick);
    pen.fillStyle = colour(1);
    pen.fill();
    for (let bob = 0; bob < film.bobs; bob++)
      fillDisc(pen, at(film.firstBob + 3 * bob), (film.rods ? 13 : 8) * thick, colour(1, bob));
  }

  drawRail(pen, points, width) {
    const [x, , z] = [this.focus[0], 0, points[2]], reach = width / 2 / this.scale;
    strokeLine(pen, [this.project(x - reach, 0, z), this.project(x + reach, 0, z)], '#44537a', 2);
    pen.fillStyle = '#8b97ad', pen.textAlign = 'center';
    for (const mark of multiples(roundNumber(110 / this.scale), x - reach, x + reach)) {
      const [left, top] = this.project(mark, 0, z);
      strokeLine(pen, [[left, top], [left, top + 7]], '#44537a', 2);
      pen.fillText(withMinus(mark), left, top + 24);
    }
  }

  // A grid under the motion, with the shadows of the rods, gives a sense of depth.
  drawFloor(pen, points, radius) {
    const {film} = this, [x, y] = this.focus, z = this.centre[2] - this.extent[2] / 2 - 0.08 * this.size;
    const reach = radius / this.scale, step = roundNumber(70 / this.scale), middle = this.project(x, y, z);
    const fading = pen.createRadialGradient(...middle, 0, ...middle, 0.8 * radius);
    fading.addColorStop(0, '#44537a');
    fading.addColorStop(1, '#44537a00');
    const line = (from, to, style, width) =>
        strokeLine(pen, [this.project(...from, z), this.project(...to, z)], style, width);
    for (const u of multiples(step, x - reach, x + reach)) line([u, y - reach], [u, y + reach], fading, 1);
    for (const v of multiples(step, y - reach, y + reach)) line([x - reach, v], [x + reach, v], fading, 1);
    for (let m = 0; m < film.drawn; m++)
      for (let r = 0, k = m * film.width + film.firstRod; r < film.rods; r++, k += 6)
        line(points.subarray(k, k + 2), points.subarray(k + 3, k + 5), '#00000090', 6);
    for (let k = 0; k < film.firstRod; k += 3)
      strokeLine(pen, [this.place(points, k), this.project(points[k], points[k + 1], z)], '#44537a', 1);
  }
}
)js";

} // namespace furiko::detail
