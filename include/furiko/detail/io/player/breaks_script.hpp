#pragma once

#include <string_view>

namespace furiko::detail {

/// Finds where a motion jumps or turns sharply between two frames, as it does at the reset of an event.
inline constexpr std::string_view breaks_script = R"js(
class Breaks {
  constructor(film) {
    this.film = film;
    this.found = [];
    // Only a single run is sure to follow the model's rates, since members may have parameters of their own.
    this.hasRates = film.components > 0 && film.members === 1;
    // Intervals in which the frames do not tell what happened. A `Survey` finds them.
    this.blind = [];
  }

  // Nothing if the member moves smoothly from frame i to the next. Otherwise whether it `jumps`, and if the
  // frames tell that, the `part` of the interval that has passed by then, with its slopes `before` and `after`.
  of(i, member) {
    if (i < 0 || i >= this.film.last) return null;
    return this.blind[i] ? {jumps: true} : (this.found[i] ??= this.examine(i))[member];
  }

  anyJumps(i) {
    for (let m = 0; m < this.film.drawn; m++) if (this.of(i, m)?.jumps) return true;
    return false;
  }

  // Whether the model's rates account for an interval as a reset at a known time.
  isReset(i) { return this.hasRates && this.of(i, 0)?.part !== undefined; }

  // The slopes from frame i to the next, if there are both.
  chord(i) {
    const {film} = this, time = film.times[i + 1] - film.times[i];
    return time ? difference(film.frame(i + 1), film.frame(i)).map(rise => rise / time) : [];
  }

  // The breaks in an interval, by member.
  examine(i) {
    const {film} = this, {width} = film, chords = [-2, -1, 0, 1, 2].map(n => this.chord(i + n)), found = {};
    // The slopes on the way in, at both ends, and on the way out. Without rates the chords stand in.
    const slopes = this.hasRates ? [i - 1, i, i + 1, i + 2].map(j => j in film.times ? film.rates(j) : [])
                                 : [0, 1, 3, 4].map(n => chords[n]);
    const time = Math.abs(film.times[i + 1] - film.times[i]);
    for (let m = 0; m < film.drawn; m++) {
      let jumps = false, corner = {sharpness: 0};
      for (let k = m * width; k < (m + 1) * width; k++) {
        // A smaller change of slope moves the picture by less than about a pixel.
        const least = (film.ranges ? film.ranges[k % width].size / 1000 : 16 * film.grids[i + 1]) / time;
        const around = slopes.map(each => each[k]), turn = this.corner(around, chords[2][k], least);
        jumps ||= this.jumps(around, chords.slice(1, 4).map(each => each[k]), least);
        if (turn?.sharpness > corner.sharpness) corner = turn;
      }
      const [before, after] = [1, 2].map(n => Array.from({length: width}, (_, k) => slopes[n][m * width + k] || 0));
      // Without a jump, a corner must stand out on both sides. A quick, smooth turn does so on one.
      if (jumps || corner.isLone) found[m] = {jumps, part: corner.part, before, after};
    }
    return found;
  }

  // How much the slope changes in the intervals before and after, of which there may be fewer than two.
  bends([earlier, start, end, later]) { return [start - earlier, later - end].map(Math.abs).filter(isFinite); }

  // A smooth motion has a mean slope between those at the ends, unless the slope peaks in between. At 4 samples
  // a period a sine's peak is under a quarter of the bend beside it, and a chord's is under twice that bend.
  jumps(slopes, [chordBefore, chord, chordAfter], least) {
    const ends = slopes.slice(1, 3).filter(isFinite), bends = this.bends(slopes);
    if (this.hasRates ? ends.length < 2 : bends.length === 0) return false;
    const excess = Math.max(chord - Math.max(...ends), Math.min(...ends) - chord);
    // A motion that slides along a switch goes on evenly, though not by the rates of either side.
    const slides = [chordBefore, chordAfter].some(other => Math.abs(other - chord) < excess / 10);
    const bend = bends.length ? Math.min(...bends) : 0;
    // Where a film without rates begins or ends, one side alone tells too little to find a small jump.
    const doubt = ends.length < 2 ? Math.abs(ends[0]) : 0;
    return !slides && excess > least + doubt + bend * (this.hasRates ? 1 / 4 : 2);
  }

  // A coordinate that a reset leaves whole, but turns round, tells its time: there the tangents meet. A smooth
  // slope changes across an interval by at most twice the bend beside it, and a corner by far more.
  corner(slopes, chord, least) {
    const turn = slopes[1] - slopes[2], size = Math.abs(turn), part = (chord - slopes[2]) / turn;
    const bends = this.bends(slopes), fits = Math.abs(part - 0.5) < 0.6;  // the bend may put it a little outside
    if (!(fits && size > least && size > 4 * Math.min(...bends))) return null;
    return {part: clamp(part, 0, 1), sharpness: size / least, isLone: bends.length === 2 && size > 8 * Math.max(...bends)};
  }
}
)js";

} // namespace furiko::detail
