#pragma once

#include <stdexcept>
#include <string>
#include <vector>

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

/// Where the arithmetic is done: in the caller's scalar, or on the SIMD engine.
enum class path { automatic, plain, engine };

enum class warning_kind {
    rounded_number, ///< the model or the start holds a number that had been rounded
    unwritten_rate, ///< a model in Odeint's form did not write one of its rates
    unrecorded,     ///< the model could not be recorded, so a step may pass over a brief pulse
    stiffness,      ///< `radau` may be quicker
    doubtful_event, ///< the function of an event came within the run's error of zero
    missed_aim,     ///< `solve` has not reached the digits at which it aims
    no_proof,       ///< a proof was asked for, but there is none
    far_from_guess, ///< the orbit may be another than the one that was meant
    branch_end,     ///< a branch has come to an end of its own, before the end of the parameter
    not_settled,    ///< a run had not settled within its limit
};

/// Something that the caller should know about a result. The wording may change.
struct warning {
    warning_kind kind;
    std::string text;
};

/// Which path ran, and why.
struct execution {
    furiko::path path = furiko::path::plain;
    std::string kernel{}; ///< the engine's instruction set: scalar, avx2, avx512 or neon
    int bits = 0;
    std::string reason{};
    /// Stiffness has held Taylor's steps back, so that `radau` may be quicker.
    bool is_stiff = false;
    /// What in the model ended a run that failed, if that is known. In an ensemble it is for the first such
    /// member.
    std::string cause{};
    std::vector<warning> warnings{};
};

namespace detail {

constexpr bool ended_as_asked(outcome how) { return how == outcome::finished || how == outcome::stopped; }

/// An empty text is no warning. The reason mentions each too, for a program that prints only that.
inline void warn(execution& how, warning_kind kind, const std::string& text) {
    if (text.empty()) return;
    how.warnings.push_back({kind, text});
    how.reason.append(how.reason.empty() ? "" : "; ").append(text);
}

/// What a result's `value()` returns.
template <class Result, class Value>
Value checked_value(const Result& result, const Value& value) {
    if (result) return value;
    // Only after these outcomes does the reason tell of the failure.
    const bool has_reason = result.outcome == outcome::not_converged || result.outcome == outcome::unproved;
    const std::string& why =
        result.execution.cause.empty() && has_reason ? result.execution.reason : result.execution.cause;
    throw std::runtime_error("there is no result: " + to_string(result.outcome) +
                             (why.empty() ? "" : "; " + why));
}

} // namespace detail

} // namespace furiko
