#pragma once

#include <furiko/detail/digits/cost.hpp>
#include <furiko/detail/digits/problem.hpp>
#include <memory>

namespace furiko::detail {

/// Tells the caller how many seconds the work ahead will take. It speaks again only if that has doubled.
class cost_notice {
public:
    /// The members are shared among so many threads in all. Only the first process speaks.
    cost_notice(const digits_problem& problem, std::size_t threads, bool speaks)
        : problem_(problem), threads_(threads), speaks_(speaks && problem.cost) {}

    /// Of one member's step.
    double step_seconds(int bits, bool is_proved) {
        if (!speaks_) return 0;
        if (!program_) program_ = series_of(problem_.system.recorded());
        return is_proved ? proved_step_seconds(*program_, bits) : taylor_step_seconds(*program_, bits);
    }

    /// For work that takes each member so long.
    void announce(double member_seconds) {
        const std::size_t rounds = (problem_.count + threads_ - 1) / threads_;
        const double seconds = member_seconds * static_cast<double>(rounds);
        if (!speaks_ || seconds <= 2 * announced_) return;
        announced_ = seconds;
        const host_float_mode mode;
        const bits_scope scope(caller_bits_);
        problem_.cost(seconds);
    }

private:
    const digits_problem& problem_;
    std::size_t threads_;
    bool speaks_;
    int caller_bits_ = working_bits();
    std::shared_ptr<const series_program> program_;
    double announced_ = -1;
};

} // namespace furiko::detail
