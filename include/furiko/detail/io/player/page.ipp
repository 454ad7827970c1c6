#pragma once

#include <furiko/detail/io/markup.hpp>
#include <furiko/detail/io/player/address_script.hpp>
#include <furiko/detail/io/player/axes_script.hpp>
#include <furiko/detail/io/player/breaks_script.hpp>
#include <furiko/detail/io/player/canvas_script.hpp>
#include <furiko/detail/io/player/controls_script.hpp>
#include <furiko/detail/io/player/drag_script.hpp>
#include <furiko/detail/io/player/film.hpp>
#include <furiko/detail/io/player/film_script.hpp>
#include <furiko/detail/io/player/graphs_script.hpp>
#include <furiko/detail/io/player/page.hpp>
#include <furiko/detail/io/player/page_style.hpp>
#include <furiko/detail/io/player/path_script.hpp>
#include <furiko/detail/io/player/plot_script.hpp>
#include <furiko/detail/io/player/stage_script.hpp>
#include <furiko/detail/io/player/survey_script.hpp>
#include <furiko/detail/io/player/words_script.hpp>
#include <furiko/numbers/print.hpp>

namespace furiko::detail {

inline constexpr std::string_view player_head = R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
)html";

inline constexpr std::string_view player_scene = R"html(<p id="warning" class="alert"></p>
<p id="guide" hidden><span id="story"></span> Colours run from the first, red, <span id="colours"></span> to the last, violet. <span id="white">White means that they coincide.</span></p>
<main>
<figure id="scene">
  <canvas id="stage" role="img" aria-label="The motion"></canvas>
  <figcaption><i>t</i> = <span id="time"></span> <span id="held"></span> <span id="no-digits" class="alert" hidden>no digit left</span> <span id="bodies"></span></figcaption>
)html";

inline constexpr std::string_view player_controls = R"html(</figure>
<figure id="phase" hidden>
  <canvas id="portrait" role="img" aria-label="One component against another"></canvas>
  <figcaption><select id="up" aria-label="The vertical axis"></select> against <select id="across" aria-label="The horizontal axis"></select></figcaption>
</figure>
<figure id="chart" hidden>
  <canvas id="plot" role="img" aria-label="The spread against time, on a logarithmic scale"></canvas>
  <figcaption>Largest difference<span class="wordy"> between members</span>: <span id="spread"></span></figcaption>
</figure>
</main>
<nav aria-label="Playback">
  <div id="transport">
  <button id="back" aria-label="One frame back" title="One frame back"></button>
  <button id="play">Play</button>
  <button id="forth" aria-label="One frame on" title="One frame on"></button>
  <div id="track"><input id="slider" type="range" min="0" max="1" step="any" value="0" aria-label="Time"></div>
  </div>
  <label><span class="wordy">Speed </span><select aria-label="Speed" id="speed" title="Units of time per second"></select></label>
  <button id="skip" hidden></button>
  <button id="share">Share</button>
  <button id="about">About</button>
</nav>
<p id="link" role="status"></p>
</div>
<div id="details">
)html";

inline constexpr std::string_view player_foot = R"html(<p id="notes"></p>
<p id="keys">Space plays and pauses. Left and right arrows move in time, with Shift by one frame. + and &minus; change the speed.</p>
<p id="fingers">Tap the slider or a plot against time, or drag along it, to move in time. The buttons beside Play move by one frame. Share gives a link to this very moment.</p>
<noscript>This page needs JavaScript.</noscript>
</footer>
</div>
<script id="film" type="application/json">)html";

/// Empty unless the run fell short of what was asked.
FURIKO_INLINE std::string player_failure(outcome ending) {
    if (ended_as_asked(ending)) return "";
    if (ending == outcome::cancelled) return "The run was cancelled.";
    return "The run failed: " + to_string(ending) + '.';
}

/// A row for each component that is plotted. The script writes its value there.
FURIKO_INLINE std::string player_rows(const std::vector<std::string>& names) {
    std::string rows = R"(<ol id="values" hidden data-count=")" + std::to_string(names.size()) + "\">";
    for (std::size_t i = 0; i < names.size() && i < film::max_components; ++i) {
        // A name has no limit, but the page has. It is cut between the characters of UTF-8.
        std::size_t end = std::min<std::size_t>(names[i].size(), 200);
        while (end > 0 && (static_cast<unsigned char>(names[i][end]) & 0xC0U) == 0x80U) --end;
        rows += "<li><i>" + escape_markup(names[i].substr(0, end)) + "</i> = <span></span></li>";
    }
    return rows + "</ol>\n";
}

FURIKO_INLINE std::string player_page(std::string_view title, std::string_view caption, outcome ending,
                                      std::optional<double> lost_at, const std::vector<std::string>& names,
                                      std::string_view film_json) {
    const std::string heading = escape_markup(title);
    std::string page(player_head);
    page.append("<style>").append(page_style) +=
        "</style>\n<title>" + heading + "</title>\n</head>\n<body>\n";
    page += "<div id=\"screen\">\n<h1>" + heading + "</h1>\n";
    page += R"(<p id="failure" class="alert">)" + escape_markup(player_failure(ending)) + "</p>\n";
    if (lost_at) page += R"(<p id="untrue" class="alert" data-from=")" + to_string(*lost_at) + "\"></p>\n";
    page.append(player_scene).append(player_rows(names)) += player_controls;
    page += R"(<p id="caption">)" + escape_markup(caption) + "</p>\n<footer>\n";
    if (ending == outcome::stopped) page += "<p>An event ended the run.</p>\n";
    page.append(player_foot).append(film_json).append("</script>\n<script>\n'use strict';");
    for (const std::string_view script :
         {film_script, breaks_script, survey_script, canvas_script, path_script, axes_script, stage_script,
          graphs_script, plot_script, words_script, address_script, drag_script, controls_script})
        page += script;
    return page + "</script>\n</body>\n</html>\n";
}

} // namespace furiko::detail
