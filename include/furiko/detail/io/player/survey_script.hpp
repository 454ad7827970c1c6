#pragma once

#include <string_view>

namespace furiko::detail {

/// Judges a film: where its samples miss the motion, and where its members part or meet.
inline constexpr std::string_view survey_script = R"js(
const dot = (a, b) => a.reduce((sum, x, k) => sum + x * b[k], 0);

// The time in which a motion covers its own size, from its steps in that size. A leap counts as no more than one.
const swingTime = (film, steps) =>
    Math.abs(film.duration) / Math.max(steps.reduce((sum, step) => sum + Math.min(step, 1), 0), 1) || 1;

class Survey {
  constructor(film) {
    this.film = film;
    // For each frame: its largest coordinate, and how far a member is from the first.
    this.reaches = [], this.gaps = [];
    const moves = [];
    let before, low, high;
    for (let i = 0; i <= film.last; i++) {
      const points = film.toScale(film.unpack(i)), posture = this.posture(points);
      this.reaches.push(largest(points));
      this.gaps.push(points.reduce((most, x, k) => Math.max(most, Math.abs(x - points[k % film.width])), 0));
      low = posture.map((x, k) => Math.min(x, low?.[k] ?? x));
      high = posture.map((x, k) => Math.max(x, high?.[k] ?? x));
      const step = difference(posture, before?.posture ?? posture);
      if (before) moves.push({chord: Math.sqrt(dot(step, step)), reverses: dot(step, before.step) < 0,
                              flips: this.flips(before.points, points)});
      before = {points, posture, step};
    }
    // A quarter of the motion's range is what a swing misses at 6 samples a period, below which the spline
    // loses its shape. Less than 16 steps of the grid is about a pixel.
    const tolerance = Math.max(largest(difference(high, low)) / 4, 16 * film.grids[0]);
    // Interval i lies between frames i and i + 1. In a blind one, the frames do not tell what happened.
    const zigzags = (move, i) => move.reverses && Math.min(move.chord, moves[i - 1].chord) > tolerance &&
                                 !film.breaks.isReset(i) && !film.breaks.isReset(i - 1);
    this.blind = moves.map((move, i) => this.path(i) - move.chord > tolerance || zigzags(move, i));
    this.missed = moves.flatMap((move, i) => this.blind[i] || move.flips ? [i] : []);
  }

  // That of the first member, as in motion.hpp.
  posture(points) {
    const {rods, firstRod, width} = this.film;
    if (!rods) return points.slice(0, width);
    return new Float64Array(3 * rods).map((_, n) => {
      const k = firstRod + 6 * Math.floor(n / 3) + n % 3;
      return points[k + 3] - points[k];
    });
  }

  // How far the posture travels in an interval by the model's own speeds, or NaN without them.
  path(i) {
    const {times, speeds} = this.film;
    return Math.abs(times[i + 1] - times[i]) * (speeds[i] + speeds[i + 1]) / 2;
  }

  // Whether a rod of any member turns by more than a right angle.
  flips(p, q) {
    const {drawn, rods, width, firstRod} = this.film;
    const along = k => (p[k + 3] - p[k]) * (q[k + 3] - q[k]);
    for (let m = 0; m < drawn; m++)
      for (let r = 0, k = m * width + firstRod; r < rods; r++, k += 6)
        if (along(k) + along(k + 1) + along(k + 2) < 0) return true;
    return false;
  }

  // Whether the last tenth of the run takes it a thousand times as far out as all that went before.
  get explodes() {
    const earlier = largest(this.reaches.slice(0, Math.floor(0.9 * this.film.last) + 1));
    return earlier > 0 && this.reaches[this.film.last] > 1000 * earlier;
  }

  // The frame in which members that were as one burst apart, or those that end as one begin to gather.
  turningPoint(size) {
    const {spreads, last} = this.film, {gaps} = this;
    // A hundredth of the figure is the width of a rod. The spread tells if the velocities agree as well.
    const visible = size / 100, asOne = i => gaps[i] < visible && (this.film.components > 0 || spreads[i] < -2);
    const widest = largest(gaps);
    if (widest <= visible) return null;
    if (asOne(0)) {
      // A narrow fan opens and closes with every swing. The burst is the opening past a tenth of the figure
      // that goes on to a quarter of it.
      const scattered = gaps.findIndex(gap => gap > size / 4);
      if (scattered < 0) return null;
      return {name: 'burst', frame: gaps.slice(0, scattered).map(gap => gap <= size / 10).lastIndexOf(true) + 1};
    }
    // While members are scattered, the gap wanders above a quarter of its widest.
    if (asOne(last)) return {name: 'merge', frame: gaps.map(gap => gap > widest / 4).lastIndexOf(true)};
    return null;
  }
}
)js";

} // namespace furiko::detail
