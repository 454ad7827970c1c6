#pragma once

#include <string_view>

namespace furiko::detail {

/// Keeps the moment of a paused page in its address, as in index.html#t=320.
inline constexpr std::string_view address_script = R"js(
class Address {
  // The numbers after the #, by name.
  read() {
    const fields = [...new URLSearchParams(location.hash.slice(1))];
    return Object.fromEntries(fields.map(([name, text]) => [name, parseFloat(text.replace('\u2212', '-'))])
                                    .filter(([, number]) => isFinite(number)));
  }

  of(fields) { return location.href.split('#')[0] + (fields ? `#${new URLSearchParams(fields)}` : ''); }

  // Browsers refuse more than about 3 changes a second for long, so a drag is written when it rests.
  write(fields) {
    const change = () => history.replaceState(null, '', this.of(fields));
    const rested = performance.now() - (this.asked ?? -Infinity) > 350;
    this.asked = performance.now();
    this.forget();
    if (rested) change(); else this.timer = setTimeout(change, 350);
  }

  forget() { clearTimeout(this.timer); }
}
)js";

} // namespace furiko::detail
