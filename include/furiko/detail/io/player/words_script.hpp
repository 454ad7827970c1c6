#pragma once

#include <string_view>

namespace furiko::detail {

/// What the page says about its film.
inline constexpr std::string_view words_script = R"js(
// A time with enough decimals to tell it from those of the frames around it.
function timeText(film, time) {
  const [i] = film.locate(film.progressAt(time));
  let finest = Math.abs(film.duration) / 1000 || 0.001;
  for (let j = Math.max(i - 1, 0); j <= i + 1 && j < film.last; j++)
    finest = Math.min(finest, Math.abs(film.times[j + 1] - film.times[j]) || finest);
  const decimals = Math.ceil(-Math.log10(finest / 2));
  if (decimals <= 20) return time.toFixed(Math.max(decimals, 0));
  return time.toExponential(clamp(decimals + Math.floor(Math.log10(Math.abs(time))), 0, 16));
}

// Where the motion between two frames is not known, a paused page says which of them it shows.
function showHeldFrame(film, progress, isPlaying) {
  const [i, s] = film.locate(progress), isHeld = !isPlaying && s > 0 && s < 1 && piecesOf(film, i, 0)[0].isHeld;
  const shown = isHeld && timeText(film, film.times[i + Math.round(s)]);
  byId('held').textContent = shown && shown !== timeText(film, film.timeAt(progress)) ? `(sample at ${withMinus(shown)})` : '';
}

// Says where the run has no digit left, and colours that part of the slider. Returns the progress there.
function markUntruePart(film) {
  const note = byId('untrue');
  if (!note) return Infinity;
  const time = Number(note.dataset.from), from = film.progressAt(time);
  note.textContent = `From t\u00a0=\u00a0${withMinus(timeText(film, time))} on no digit is left, ` +
                     'so the motion shown there is not the true one.';
  byId('slider').style.background = `linear-gradient(90deg, #334060 ${100 * from}%, #8a6a1e 0)`;
  return from;
}

function describe(film, survey, stage, turning) {
  const {members, drawn, stride, samples, last} = film, {missed} = survey, notes = [], warnings = [];
  const at = frame => `t\u00a0=\u00a0${withMinus(timeText(film, film.times[frame]))}`;

  const failed = byId('failure').textContent !== '';
  if (failed) byId('failure').append(` It is shown until ${at(last)}.`);
  else if (survey.explodes && film.lostAt === undefined)
    warnings.push('The motion grows a thousandfold in the last tenth of the run, as in a blow-up.');
  if (film.lostAt !== undefined) {
    const time = withMinus(timeText(film, film.lostAt));
    (failed ? notes : warnings).push(`The run blew up: at t\u00a0=\u00a0${time} it left the range that can be drawn.`);
  }
  if (last > 0 && film.duration === 0)
    warnings.push('The times of this run agree in their first 16 digits, so the page cannot play it.');
  // A few missed moments are worth a footnote; more than 1 in 100 change how the whole run looks.
  if (missed.length > last / 100)
    warnings.push(`The samples are too far apart to follow the motion in ${missed.length} of the ${last} ` +
                  'intervals, so there the page does not show how it moved.');
  else if (missed.length > 0)
    notes.push(`The samples are too far apart to follow the motion in ${missed.length} of the ${last} ` +
               `intervals, first after ${at(missed[0])}.`);

  if (drawn < members) notes.push(`${drawn} of the ${members} members are drawn; the spread is that of all.`);
  if (stride > 1) notes.push(`To stay small, this page keeps 1 in ${stride} of the ${samples} samples.`);
  const unplotted = byId('values').dataset.count - film.components;
  if (film.components && unplotted > 0)
    notes.push(`The first ${film.components} of the ${film.components + unplotted} components are plotted.`);
  if (film.components && members > 1) notes.push('The values are those of the first member.');
  if (stage.follows) notes.push('The view follows the cart.');
  if (stage.zooms) notes.push('The view widens as the motion grows.');
  if (stage.solid) notes.push('Drag the picture sideways, or press A and D, to turn it.');
  byId('notes').textContent = notes.join(' ');
  byId('warning').textContent = warnings.join(' ');

  // More colours than ten cannot be told apart in a list.
  if (stage.hues?.length <= 10) byId('bodies').append(...stage.hues.map((hue, bob) => {
    const entry = Object.assign(document.createElement('span'), {textContent: `\u25cf\u00a0${bob + 1} `});
    entry.style.color = tint(hue);
    return entry;
  }));

  if (members === 1) return;
  byId('white').hidden = film.components > 0;
  const all = `${members} ${film.rods ? 'pendulums' : 'members'}`;
  const when = turning && at(turning.frame);
  byId('story').textContent =
      turning?.name === 'burst' ? `All ${all} start on top of each other, and burst apart at ${when}.`
    : turning?.name === 'merge' ? `The ${all} begin to merge at ${when}, and end on top of each other.`
    : largest(survey.gaps) <= stage.size / 100 ? `All ${all} lie on top of each other throughout.`
    : largest(survey.gaps) <= stage.size / 4 ? `All ${all} stay close together.` : '';
  byId('guide').hidden = false;
}
)js";

} // namespace furiko::detail
