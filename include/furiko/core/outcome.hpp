#pragma once

#include <string>

namespace furiko {

/// How a run ended. Whatever the outcome, the result holds the last good time and state.
enum class outcome {
    finished,      ///< it reached the end
    stopped,       ///< an event stopped it
    cancelled,     ///< the caller cancelled it
    not_finite,    ///< the next step gave NaN, an infinity or a value past 1e100000
    not_converged, ///< Newton's method failed
    singular,      ///< the adaptive step shrank to nothing
    unconfirmed,   ///< the digits that were asked for could not be confirmed within the limit of precision
    unproved,      ///< an enclosure could not be proved any further
    step_limit,    ///< it has taken as many steps as it was allowed
    underflow,     ///< a component fell below the range of the scalar, and what it lost there came to matter
};

inline std::string to_string(outcome how) {
    switch (how) {
    case outcome::finished: return "finished";
    case outcome::stopped: return "stopped by an event";
    case outcome::cancelled: return "cancelled";
    case outcome::not_finite: return "a value became infinite, NaN or larger than 1e100000";
    case outcome::not_converged: return "Newton's method did not converge";
    case outcome::unconfirmed: return "the digits could not be confirmed within the limit of precision";
    case outcome::unproved: return "the proof could not go on";
    case outcome::step_limit: return "the limit on the number of steps was reached";
    case outcome::underflow: return "a value underflowed, and what it lost came to matter";
    case outcome::singular: break;
    }
    return "the step shrank to nothing, as at a singularity or a blow-up";
}

namespace detail {

constexpr bool ended_as_asked(outcome how) { return how == outcome::finished || how == outcome::stopped; }

} // namespace detail

/// Where the arithmetic is done: in the caller's scalar, or on the SIMD engine.
enum class path { automatic, plain, engine };

/// Which path ran, and why.
struct execution {
    furiko::path path = furiko::path::plain;
    std::string kernel{}; ///< the engine's instruction set: scalar, avx2, avx512 or neon
    int bits = 0;
    std::string reason{};
    /// Stiffness has held Taylor's steps back, so that `radau` would be quicker.
    bool is_stiff = false;
    /// What in the model ended a run that failed, if that is known. In an ensemble it is for the first such
    /// member.
    std::string cause{};
};

} // namespace furiko
