#pragma once

#include "output.hpp"
#include <sstream>

namespace command::simulation {

/// Stands before the output of a run with a checkpoint, and keeps all samples in it. A stream cannot be taken
/// back to a save, so a resumed run gives the output everything again, and its rows and pictures are whole.
class kept_samples {
public:
    /// If the run may repeat its passes, the samples wait for `release`.
    kept_samples(output& out, const core::precision& precision, bool waits)
        : out_(out), precision_(precision), waits_(waits) {}

    void operator()(const core::state& x, const core::real& t, const core::state& errors) {
        text_ += line({t}) + line(x) + line(errors);
        require(
            text_.size() <= 1'000'000'000,
            "the rows that --checkpoint has to keep have passed its limit of 1 GB: give a larger --every");
        if (!waits_) out_(x, t, errors);
    }

    std::string save() const { return text_; }
    void restore(std::string_view saved) {
        text_ = saved;
        if (!waits_) release();
    }

    void release() {
        std::istringstream lines(text_);
        for (std::string t, x, errors; getline(lines, t) && getline(lines, x) && getline(lines, errors);)
            out_(numbers(x), numbers(t).at(0), numbers(errors));
    }

private:
    /// Each is a fraction, which reads back exactly, and a power of two, which may be past the range of a
    /// text.
    std::string line(const core::state& values) const {
        std::string text;
        for (const core::real& each : values) {
            int power = 0;
            const core::real fraction =
                is_special(each) ? each : core::real(frexp(each.as<furiko::any_bits>(), &power), precision_);
            text += to_string(fraction) + ' ' + std::to_string(power) + ' ';
        }
        return text + '\n';
    }

    core::state numbers(const std::string& text) const {
        core::state values;
        std::istringstream words(text);
        int power = 0;
        for (std::string word; words >> word >> power;) {
            if (word == "-0" || word.find('n') != std::string::npos) {
                values.emplace_back(std::stod(word));
                continue;
            }
            const core::real fraction(furiko::parse(word), precision_);
            values.emplace_back(ldexp(fraction.as<furiko::any_bits>(), power), precision_);
        }
        return values;
    }

    /// No exact number is -0, nan or inf.
    static bool is_special(const core::real& x) { return !isfinite(x) || x == core::real(0.0); }

    output& out_;
    core::precision precision_;
    bool waits_;
    std::string text_; ///< three lines for each sample
};

} // namespace command::simulation
