#pragma once

#include <furiko/detail/io/ode/statement.hpp>
#include <furiko/system/ode_defaults.hpp>

namespace furiko::detail::ode {

/// Reads a line that begins with @.
class option_reader {
public:
    option_reader(cursor& text, ode_defaults& defaults) : text_(text), defaults_(defaults) {}

    void read() {
        while (!text_.at_end()) {
            const position here = text_.place();
            const std::string option = lowered(text_.take_name());
            if (!text_.take("=")) {
                if (option.empty()) text_.take(text_.rest().substr(0, 1));
                continue;
            }
            if (option == "t0") {
                defaults_.from = option_number();
            } else if (option == "total") {
                defaults_.total = option_number();
                if (*defaults_.total < 0)
                    throw mistake(here, "total is a duration: a negative dt runs backward");
            } else if (option == "dt") {
                defaults_.dt = option_number();
                if (*defaults_.dt == 0) throw mistake(here, "dt must not be zero");
            } else {
                const std::string_view given = text_.rest().substr(0, text_.rest().find_first_of(" ,"));
                text_.take(given);
                if (option.starts_with("tol")) note_tolerance(given);
                if (option.starts_with("meth") && !given.empty()) note_solver(lowered(given), here);
            }
        }
    }

private:
    exact option_number() {
        exact given = plain_number(text_);
        if (cursor ahead = text_; ahead.take(",") && !ahead.take_number().empty())
            text_.fail("write a decimal point for a decimal comma");
        return given;
    }

    /// It is only a hint, so one that makes no sense is passed over, and the run keeps its own aim.
    void note_tolerance(std::string_view given) {
        try {
            // NOLINTNEXTLINE(misc-redundant-expression): the check misreads a rewritten <=>
            if (const exact value = parse(given); value > 0 && value < 1) defaults_.tolerance = value;
        } catch (const std::invalid_argument&) {
            defaults_.tolerance.reset();
        }
    }

    /// XPPAUT knows a method by its first character. Some of our own would then be taken for others.
    void note_solver(const std::string& name, position here) {
        const char initial = name == "dopri5" || name == "taylor" ? '5'
                             : name == "radau"                    ? 's'
                             : name.starts_with("gauss")          ? 'r'
                                                                  : name[0];
        if (initial == 'd') throw missing_feature(here, "maps (meth=discrete)");
        const auto is_among = [&](std::string_view all) {
            return all.find(initial) != std::string_view::npos;
        };
        defaults_.is_stiff = is_among("cgsb2");      // cvode, gear, stiff, backeul and 2rb
        defaults_.is_adaptive = is_among("cgs2q58"); // also qualrk, 5dp and 83dp
    }

    cursor& text_;
    ode_defaults& defaults_;
};

} // namespace furiko::detail::ode
