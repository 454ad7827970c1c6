#pragma once

#include <string_view>

namespace furiko::detail {

/// Unpacks the frames (see frame_code.hpp), and gives the points at any moment.
inline constexpr std::string_view film_script = R"js(
const byId = id => document.getElementById(id);
const clamp = (x, low, high) => Math.min(high, Math.max(low, x));
const difference = (a, b) => a.map((x, k) => x - b[k]);
const largest = values => values.reduce((most, x) => Math.max(most, Math.abs(x)), 0);

class Film {
  constructor(data) {
    Object.assign(this, data);
    const text = atob(data.frames);
    this.bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) this.bytes[i] = text.charCodeAt(i);
    this.view = new DataView(this.bytes.buffer);
    this.width = this.components || 3 * (this.carts + 2 * this.rods + this.bobs);  // coordinates of one member
    this.firstRod = 3 * this.carts;
    this.firstBob = this.firstRod + 6 * this.rods;
    this.times = [], this.spreads = [], this.speeds = [], this.grids = [], this.starts = [];
    this.cache = new Map();
    for (this.next = 0; this.next < text.length;) this.listFrame();
    this.last = this.times.length - 1;
    this.duration = this.times[this.last] - this.times[0];  // negative for a run backward in time
    // A moment is named by its progress, from 0 to 1.
    this.progress = this.times.map(t => this.progressAt(t));
    if (this.components) this.findRanges();
    this.breaks = new Breaks(this);
  }

  // Notes all of the next frame but its points. One that cannot be drawn is left out.
  listFrame() {
    const size = this.varint(), end = this.next + size;
    const time = this.float(), spread = this.float(), start = this.next;
    const {grid, speed} = this.components ? this.passComponents() : this.passPoints(end);
    this.next = end;
    if (grid === undefined) return void (this.lostAt ??= time);
    this.times.push(time), this.spreads.push(spread), this.speeds.push(speed), this.starts.push(start);
    this.grids.push(grid);
  }

  passComponents() {
    return this.floats(this.next, this.drawn * this.width).every(x => Math.abs(x) < 1e150) ? {grid: 0} : {};
  }

  passPoints(end) {
    for (let left = this.drawn * this.width; left > 0 && this.next < end;) {
      const code = this.varint();
      left -= code % 2 ? (code - 1) / 2 : 1;
    }
    const doublings = this.next < end ? this.varint() - 1 : 0;
    const speed = this.next + 8 <= end ? this.float() : NaN;
    return doublings < 0 ? {} : {grid: 2 ** (Math.log2(this.spacing) + doublings), speed};
  }

  // Each component has a scale of its own. One that stays put, but for rounding, gets room around it.
  findRanges() {
    const low = Array(this.width).fill(Infinity), high = low.map(x => -x);
    for (let i = 0; i <= this.last; i++)
      this.unpack(i).forEach((x, n) => {
        const k = n % this.width;
        low[k] = Math.min(low[k], x), high[k] = Math.max(high[k], x);
      });
    this.ranges = low.map((least, k) => {
      const size = largest([least, high[k]]), moves = high[k] - least > Math.max(1e-11 * size, 1e-300);
      const room = moves ? 0 : size > 1e-290 ? size / 2 : 1;
      return {low: least - room, high: high[k] + room, size: high[k] - least + 2 * room};
    });
    this.speeds = this.times.map((_, i) => Math.hypot(...this.toScale(this.rates(i))));
  }

  // Makes all coordinates comparable.
  toScale(points) { return this.ranges ? points.map((x, k) => x / this.ranges[k % this.width].size) : points; }

  progressAt(time) { return this.duration ? (time - this.times[0]) / this.duration : 0; }
  timeAt(progress) { return this.times[0] + progress * this.duration; }

  float() { return this.view.getFloat64((this.next += 8) - 8, true); }

  floats(start, count) {
    this.next = start;
    return new Float64Array(count).map(() => this.float());
  }

  varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.next++];
      value += (byte & 127) * scale;
      if (!(byte > 127)) return value;
    }
  }

  // Those of the first member's components.
  rates(index) { return this.floats(this.starts[index] + 8 * this.drawn * this.width, this.width); }

  // For every member drawn: its components, or x, y, z of every point.
  unpack(index) {
    if (this.components) return this.floats(this.starts[index], this.drawn * this.width);
    const points = new Float64Array(this.drawn * this.width), steps = new Float64Array(this.width);
    this.next = this.starts[index];
    for (let k = 0, zeros = 0; k < points.length;)
      for (let i = 0; i < this.width; i++, k++) {
        if (zeros === 0) {
          const code = this.varint();
          if (code % 2) zeros = (code - 1) / 2;
          else steps[i] += code % 4 ? (2 - code) / 4 : code / 4;
        }
        if (zeros > 0) zeros--;
        points[k] = steps[i] * this.grids[index] + (i < 3 ? 0 : points[k - 3]);
      }
    return points;
  }

  frame(index) {
    if (!this.cache.has(index)) {
      if (this.cache.size * this.drawn * this.width > 4e6) this.cache.delete(this.cache.keys().next().value);
      this.cache.set(index, this.unpack(index));
    }
    return this.cache.get(index);
  }

  // The frame at or before a moment, and how far that moment is towards the next.
  locate(progress) {
    let low = 0, high = this.last;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.progress[middle] <= progress) low = middle; else high = middle;
    }
    const gap = this.progress[high] - this.progress[low];
    return [low, gap > 0 ? clamp((progress - this.progress[low]) / gap, 0, 1) : high - low];
  }

  // A function that gives coordinate k of a member at a moment.
  at(progress, member) {
    const [i, s] = this.locate(progress), piece = pieceAt(piecesOf(this, i, member), s);
    return k => piece.at(s, k);
  }

  // The points at a moment. A member is shown as in the nearest frame, and marked as held, if its motion is not
  // known there, or if it turns too far between frames for the spline to keep its rods' lengths.
  pose(progress) {
    const [i, s] = this.locate(progress), nearest = this.frame(Math.min(i + Math.round(s), this.last));
    const points = nearest.slice(), held = [], {width} = this;
    for (let m = 0; m < this.drawn; m++) {
      const piece = pieceAt(piecesOf(this, i, m), s), right = this.rodLengths(nearest, m);
      for (let k = 0; k < width; k++) points[m * width + k] = piece.at(s, k);
      held[m] = piece.isHeld || Math.abs(this.rodLengths(points, m) - right) > 0.08 * right;
      if (held[m]) points.set(nearest.subarray(m * width, (m + 1) * width), m * width);
    }
    return {points, held};
  }

  rodLengths(p, member) {
    let sum = 0;
    for (let r = 0, k = member * this.width + this.firstRod; r < this.rods; r++, k += 6)
      sum += Math.hypot(p[k + 3] - p[k], p[k + 4] - p[k + 1], p[k + 5] - p[k + 2]);
    return sum;
  }

  spreadAt(progress) {
    const [i, s] = this.locate(progress), a = this.spreads[i], b = this.spreads[Math.min(i + 1, this.last)];
    return isFinite(a + b) && !this.breaks.anyJumps(i) ? a + s * (b - a) : s < 0.5 ? a : b;
  }
}
)js";

} // namespace furiko::detail
