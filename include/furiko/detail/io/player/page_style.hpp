#pragma once

#include <string_view>

namespace furiko::detail {

/// Every length is in rem, which grows with the screen and with the reader's text. The scene and the controls
/// share the first screenful if they can. No figure shrinks below what it needs: the page scrolls instead.
inline constexpr std::string_view page_style = R"css(
:root { color-scheme: dark; font: max(1rem, min(1.05vw, 1.86vh))/1.4 system-ui, sans-serif;
        background: #0a0e17; color: #e9edf5; --margin: 1rem; }
* { box-sizing: border-box; }
[hidden], p:empty { display: none !important; }
body, #screen, #details { display: flex; flex-direction: column; gap: calc(.7 * var(--margin)); }
body { margin: 0; padding: var(--margin) calc(1.4 * var(--margin)); min-height: 100vh; }
#screen { flex: 1 0 auto; min-height: 75vh; }
h1 { margin: 0; font-size: 1.7rem; line-height: 1.25; font-weight: 600; overflow-wrap: anywhere;
     display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
p { margin: 0; color: #a9b4c8; white-space: pre-line; overflow-wrap: anywhere; }
#story { color: #e9edf5; }
#colours { display: inline-block; width: 3em; height: .6em; border-radius: .3em;
           background: linear-gradient(90deg, #f74a4a, #d3f74a, #4af792, #4a9bf7, #db4af7); }
.alert { padding: .3em .7em; border-radius: .5rem; background: #3a2c0c; color: #ffd479; }
main { flex: 1 0 auto; display: flex; gap: calc(.7 * var(--margin)); }
figure { position: relative; flex: 1; display: flex; flex-direction: column; min-width: 0; margin: 0;
         overflow: hidden; border: 1px solid #212b3f; border-radius: .8rem; background: #0f1523; }
#scene { flex-grow: 1.25; min-height: 12rem; background: radial-gradient(circle at 50% 45%, #161f35, #0b101c 75%); }
#scene.graphs { background: #0f1523; }
#chart::after, #phase::after { content: ''; height: 5.5rem; }
#phase::after { height: 12rem; }
canvas { position: absolute; inset: 0; width: 100%; height: 100%; }
canvas, #track { touch-action: pan-y pinch-zoom; }
#plot, .graphs #stage { cursor: ew-resize; }
figcaption { z-index: 1; padding: calc(.6 * var(--margin)) var(--margin) 0; color: #a9b4c8; pointer-events: none; }
figcaption select { max-width: 33%; pointer-events: auto; }
#bodies { float: right; word-spacing: .4em; }
#values { flex: 1 0 auto; z-index: 1; display: flex; flex-direction: column; margin: 0;
          padding: 0 var(--margin) 2.6rem; pointer-events: none; }
#values li { flex: 1 0 auto; display: flex; align-items: flex-start; gap: .3em; min-height: 5rem; color: #a9b4c8;
             white-space: nowrap; }
#values i { overflow: hidden; text-overflow: ellipsis; padding-right: .1em; }
#values span { color: #e9edf5; font-variant-numeric: tabular-nums; }
#time, #spread { color: #e9edf5; font-size: 1.3em; font-variant-numeric: tabular-nums; white-space: nowrap; }
sup { line-height: 0; font-size: .72em; }
nav, #transport { display: flex; flex-wrap: wrap; align-items: center; gap: calc(.7 * var(--margin)); color: #a9b4c8; }
button, select { font: inherit; color: #e9edf5; background: #1a2338; border: 1px solid #334060;
                 border-radius: .5rem; min-height: 2.5rem; padding: 0 .8rem; cursor: pointer; }
button:hover, select:hover { border-color: #7cc4ff; }
:focus-visible { outline: 2px solid #ffd479; outline-offset: 2px; }
#play { width: 5.2rem; background: #7cc4ff; border-color: #7cc4ff; color: #08111f; font-weight: 600; }
#transport { flex: 20 1 16rem; }
#back, #forth { width: 2.5rem; padding: 0; }
#back::before, #forth::before { content: ''; display: block; width: .8rem; height: .8rem; margin: auto;
    background: currentColor; clip-path: polygon(0 0, 75% 50%, 75% 0, 100% 0, 100% 100%, 75% 100%, 75% 50%, 0 100%); }
#back::before { transform: scaleX(-1); }
#about, #fingers { display: none; }
a { color: #7cc4ff; }
#track { flex: 1 1 5.5rem; display: flex; align-items: center; height: 2.5rem; cursor: pointer; }
#slider { appearance: none; width: 100%; height: .4rem; margin: 0; font: inherit; border-radius: .2rem;
          background: #334060; pointer-events: none; }
#slider::-webkit-slider-thumb { appearance: none; width: 1rem; height: 1rem; border-radius: 50%; background: #7cc4ff; }
#slider::-moz-range-thumb { width: 1rem; height: 1rem; border: 0; border-radius: 50%; background: #7cc4ff; }
footer p { font-size: .875rem; color: #8b97ad; }
@media (min-width: 44rem) and (min-height: 32rem) {
  nav { position: sticky; bottom: 0; z-index: 2; margin: -.4rem 0; padding: .4rem 0; background: #0a0e17; }
}
@media (max-width: 44rem), (max-height: 32rem) {
  :root { --margin: .5rem; }
  body { font-size: .875rem; }
  #screen { min-height: calc(100vh - 1rem); min-height: calc(100svh - 1rem); }
  h1 { font-size: 1.1rem; }
  .wordy { display: none; }
  #about { display: block; }
  button, select { padding: 0 .5rem; }
  #play { width: 4.2rem; }
  nav > button { flex-grow: 1; }
}
@media (max-width: 44rem) and (orientation: portrait) {
  main { flex-direction: column; }
  #transport, figure { flex-basis: auto; }
  #transport { width: 100%; }
  figure { flex-shrink: 0; }
  #scene { flex-grow: 2; }
}
@media (hover: none) and (pointer: coarse) { #keys { display: none; } }
@media (any-pointer: coarse) { #fingers { display: block; } }
)css";

} // namespace furiko::detail
