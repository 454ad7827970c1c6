#pragma once

#include <string_view>

namespace furiko::detail {

/// Connects the buttons, the keys and the clock.
inline constexpr std::string_view controls_script = R"js(
class Player {
  constructor(film) {
    const survey = new Survey(film);
    this.film = film;
    this.address = new Address();
    film.breaks.blind = survey.blind;
    this.stage = film.components ? new Graphs(film, byId('stage')) : new Stage(film, byId('stage'));
    this.turning = survey.turningPoint(this.stage.size);
    if (film.members > 1) this.plot = new Plot(film, this.turning, byId('plot'));
    byId('chart').hidden = !this.plot;
    describe(film, survey, this.stage, this.turning);
    this.untrueFrom = markUntruePart(film);
    this.offerSpeeds();
    this.listen();
    this.show(film.times[0]);
    if (!this.followAddress() && !matchMedia('(prefers-reduced-motion: reduce)').matches) this.play();
  }

  get speed() { return Number(byId('speed').value); }

  offerSpeeds() {
    const natural = roundNumber(Math.min(1.4 * this.stage.swingTime, Math.abs(this.film.duration) / 4 || 1));
    for (let third = -4; third <= 5; third++) {
      const speed = Number(roundNumber(natural * 10 ** (third / 3)).toPrecision(1));
      byId('speed').add(new Option(`${speed}\u00d7`, speed, false, third === 0));
    }
  }

  listen() {
    const slider = byId('slider');
    byId('play').onclick = () => this.toggle();
    byId('back').onclick = () => this.step(-1);
    byId('forth').onclick = () => this.step(1);
    byId('share').onclick = () => this.share();
    byId('about').onclick = () => byId('details').scrollIntoView();
    byId('phase').onchange = () => this.changeView();
    slider.oninput = () => this.seek(slider.valueAsNumber);
    // The slider's own handling of a finger would jump at the start of a scroll, so its box takes the pointer.
    onDrag(byId('track'), event => {
      const {left, width} = slider.getBoundingClientRect(), thumb = 16 * zoom();
      this.seek((event.clientX - left - thumb / 2) / (width - thumb));
    });
    onDrag(byId('plot'), event => this.seek(this.plot.progressAt(event.offsetX / zoom())));
    onDrag(byId('stage'), (event, dx, dy) => this.film.components
        ? this.seek(this.stage.progressAt(event.offsetX / zoom())) : this.turn(dx / 150, dy / 150));
    if (this.turning)
      Object.assign(byId('skip'), {hidden: false, textContent: `Skip to the ${this.turning.name}`,
                                   onclick: () => this.skip()});
    document.onkeydown = event => this.press(event);
    // Some browsers press the button in focus when Space comes up.
    document.onkeyup = event => { if (event.key === ' ') event.preventDefault(); };
    window.onhashchange = () => this.followAddress();
    const sizes = new ResizeObserver(() => this.show(this.time));
    for (const canvas of document.querySelectorAll('canvas')) sizes.observe(canvas);
  }

  press(event) {
    const speed = byId('speed');
    const move = sign => event.shiftKey ? this.step(sign) : this.seek(this.progress + sign / 100);
    const faster = by => speed.selectedIndex = clamp(speed.selectedIndex + by, 0, speed.length - 1);
    const action = {
      ' ': () => event.repeat || this.toggle(), arrowleft: () => move(-1), arrowright: () => move(1),
      home: () => this.seek(0), end: () => this.seek(1), '+': () => faster(1), '=': () => faster(1),
      '-': () => faster(-1), a: () => this.turn(-0.1, 0), d: () => this.turn(0.1, 0),
    }[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // Pauses at the moment that the address names, if it names one.
  followAddress() {
    const {t, ...view} = this.address.read();
    if (t === undefined) return false;
    this.address.forget();
    this.setPlaying(false);
    this.stage.view = view;
    this.show(t);
    return true;
  }

  get moment() { return {t: this.time, ...this.stage.view}; }

  writeAddress() { if (!this.playing) this.address.write(this.moment); }

  // The link is shown too, since a browser may have neither way to pass it on, or may refuse.
  share() {
    if (this.playing) this.pause();
    const url = this.address.of(this.moment), link = document.createElement('a');
    link.href = link.textContent = url;
    byId('link').replaceChildren('This moment: ', link);
    byId('link').scrollIntoView({block: 'nearest'});
    const passed = navigator.share?.({title: document.title, url}) ??
                   navigator.clipboard?.writeText(url).then(() => link.after(' (copied)'));
    passed?.catch(() => {});
  }

  turn(yaw, pitch) {
    if (!this.stage.solid) return;
    this.stage.look(this.stage.yaw + yaw, this.stage.pitch + pitch);
    this.changeView();
  }

  changeView() {
    this.show(this.time);
    this.writeAddress();
  }

  // Goes to the next frame, or the one before, that shows another time.
  step(sign) {
    const {film} = this, shown = timeText(film, this.time);
    const isBeyond = i => sign * (film.progress[i] - this.progress) > 0 && timeText(film, film.times[i]) !== shown;
    let [i] = film.locate(this.progress);
    while (!isBeyond(i) && film.times[i + sign] !== undefined) i += sign;
    this.setPlaying(false);
    this.show(film.times[i]);
    this.writeAddress();
  }

  skip() {
    const {film} = this, lead = 1.5 * this.speed;  // a second and a half, for the eye to find the picture
    this.seek(film.progress[this.turning.frame] - lead / Math.abs(film.duration));
    this.play();
  }

  // Goes to the very time that the page then shows, which keeps the address short.
  seek(progress) {
    const {film} = this, end = progress <= 0 ? 0 : progress >= 1 ? film.last : undefined;
    this.show(film.times[end] ?? Number(timeText(film, film.timeAt(progress))));
    this.writeAddress();
  }

  show(time) {
    const {film} = this, ends = [film.times[0], film.times[film.last]], before = this.time;
    this.time = clamp(time, Math.min(...ends), Math.max(...ends));
    this.progress = film.progressAt(this.time);
    const text = withMinus(timeText(film, this.time));
    byId('time').textContent = text;
    if (this.time !== before) byId('link').textContent = '';
    showHeldFrame(film, this.progress, this.playing);
    byId('no-digits').hidden = this.progress < this.untrueFrom;
    byId('slider').value = this.progress;
    byId('slider').setAttribute('aria-valuetext', `t = ${text}`);
    this.stage.draw(this.progress);
    if (this.plot) {
      showPower(byId('spread'), film.spreadAt(this.progress));
      this.plot.draw(this.progress);
    }
  }

  toggle() { if (this.playing) this.pause(); else this.play(); }

  setPlaying(playing) {
    this.playing = playing;
    byId('play').textContent = playing ? 'Pause' : 'Play';
    cancelAnimationFrame(this.request);
  }

  pause() {
    this.setPlaying(false);
    this.seek(this.progress);
  }

  play() {
    const {film} = this;
    if (film.duration === 0) return;
    this.setPlaying(true);
    if (location.hash) this.address.write(null); else this.address.forget();
    if (this.progress === 1) this.show(film.times[0]);
    let before;
    const tick = now => {
      // A hidden tab gets no frames; go on from where it was.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      this.show(this.time + Math.sign(film.duration) * seconds * this.speed);
      if (this.progress === 1) this.pause(); else this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }
}

const film = new Film(JSON.parse(byId('film').textContent));
if (film.last >= 0) new Player(film);
else byId('notes').textContent = film.samples ? 'The run blew up before its first sample.' : 'The run gave no samples.';
)js";

} // namespace furiko::detail
