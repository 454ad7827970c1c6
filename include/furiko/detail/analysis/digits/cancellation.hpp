#pragma once

#include <furiko/detail/analysis/digits/estimate.hpp>
#include <furiko/detail/proof/formulas.hpp>
#include <optional>
#include <set>
#include <vector>

namespace furiko::detail {

/// Two passes agree on a wrong result if both round away the 1e-50 t of sqrt(1 + 1e-50 t) - 1, or both take
/// the sign of what is only a rounding error. Balls show either. So this evaluates the model in balls within
/// every step of a cheap run, and notes how many bits it loses there.
class cancellation_probe final : public observer_list {
public:
    /// For the first, the last and the middle member. Nothing if it was cancelled.
    static std::optional<bit_size> lost_bits(const digits_problem& problem, bit_size growth) {
        cancellation_probe probe(problem, growth);
        const timeline line{problem.line().from, problem.line().until, 64};
        const run_job job{line, problem.run.caller.without_progress()};
        for (const std::size_t index : problem.typical_members()) {
            std::vector<member> one{start_of(problem, index, line.bits)};
            probe.index_ = index;
            probe.before_ = one[0].state;
            probe.elapsed_ = 0;
            run_members(job, {limb_runners(series_of(problem.system.recorded()), line, problem.events()), {}},
                        one, probe);
            if (!one[0].ending) return {};
        }
        return probe.lost_;
    }

private:
    static constexpr std::array precisions{128, 512, 2048, 8192};

    cancellation_probe(const digits_problem& problem, bit_size growth)
        : problem_(problem), size_(problem.system.size()), growth_(growth),
          function_(proof::for_balls(with_rounded_as_they_stand(all_formulas(problem.written)))) {
        adjusts_steps = true;
    }

    /// The rates, and then the functions and the resets of the events.
    static tape all_formulas(const recorded_system& system) {
        return record([&](recording& session) {
            session.builder().keeps = fidelity::verbatim();
            const expressions inputs = session.inputs(system.rates.inputs);
            expressions outputs = replay(system.rates, inputs);
            for (const recorded_event& each : system.events) {
                outputs.push_back(replay(each.when, inputs)[0]);
                if (each.reset)
                    for (const expression& value : replay(*each.reset, inputs))
                        if (current_builder()->recorded().nodes[value.id()].op != operation::input)
                            outputs.push_back(value);
            }
            return outputs;
        });
    }

    /// Where no precision gives a bound, as on a switch that the state rests on, it looks ever more seldom.
    bool adjust(const any_bits& elapsed, std::span<any_bits> state) override {
        if (elapsed > elapsed_ && ++waited_ > patience_) {
            const auto settles = [&](int bits) { return is_bounded_within(elapsed, state, bits); };
            patience_ = std::any_of(precisions.begin(), precisions.end(), settles) ? 0 : 2 * patience_ + 1;
            waited_ = 0;
        }
        before_.assign(state.begin(), state.end());
        elapsed_ = elapsed;
        return true;
    }
    using observer_list::adjust;

    /// Steps end on switches, so the point lies well inside. A component at rest is still the user's start.
    std::vector<proof::ball> point_within(const any_bits& elapsed, std::span<const any_bits> state) const {
        constexpr double part = 0.381966;
        std::vector<exact_ball> start;
        std::vector<proof::ball> point;
        for (std::size_t i = 0; i < size_; ++i) {
            const any_bits x = before_[i] + part * (state[i] - before_[i]);
            point.push_back({x, proof::size_of(x) * proof::power_of_two(-working_bits())});
            const exact* rate = function_.constant_at(function_.outputs[i]);
            if (rate == nullptr || *rate != 0 || problem_.has_resets()) continue;
            if (start.empty()) start = problem_.balls_at(index_, working_bits());
            const proof::ball meant = proof::ball::around(start[i]);
            point[i] =
                meant.is_positive() || (-meant).is_positive() ? proof::ball::of(start[i].centre) : meant;
        }
        point.push_back(
            proof::ball::of(problem_.line().time_at(exact(elapsed_ + part * (elapsed - elapsed_)))));
        return point;
    }

    bool is_bounded_within(const any_bits& elapsed, std::span<const any_bits> state, int bits) {
        const bits_scope scope(bits);
        const std::vector<proof::ball> values =
            proof::evaluate_nodes(function_, point_within(elapsed, state));
        const std::vector<bool> is_undefined = proof::undefined_nodes(function_, values);
        // The estimate has allowed for errors in the last bits of the state.
        const bit_size size = std::max({largest_size(state), largest_size(before_), -growth_});
        bit_size lost = bits == precisions[0] ? 0 : bits;
        for (std::size_t i = 0; i < function_.outputs.size(); ++i) {
            const node_id id = function_.outputs[i];
            if (is_undefined[id]) continue;
            if (!proof::is_bounded(values[id].most())) {
                if (bits == precisions.back()) refuse_noise(values, id);
                return false;
            }
            const bit_size error = size_in_bits(static_cast<any_bits>(values[id].radius)) + bits;
            lost = std::max(
                lost, i < size_ ? error + size_in_bits(elapsed - elapsed_) - size
                                : error - std::max<bit_size>({size_in_bits(values[id].middle), size, 0}));
        }
        lost_ = std::max(lost_, lost);
        return true;
    }

    /// Operands that are equal to the last bit compare alike at every precision. Others need not.
    void refuse_noise(const std::vector<proof::ball>& values, node_id output) const {
        const std::vector<bool> is_read = function_.needed_by(std::array{output});
        for (node_id id = 0; id < function_.size(); ++id) {
            const auto& [op, args] = function_.nodes[id];
            if (op != operation::less || !is_read[id] || proof::is_certain(values[id])) continue;
            const proof::ball apart = values[args[0]] - values[args[1]];
            require(apart.middle == 0 || !proof::is_bounded(apart.radius),
                    "no digits can be confirmed: the model compares two numbers that differ only by their "
                    "rounding at every precision, as sign(sin(pi)) does");
        }
    }

    const digits_problem& problem_;
    std::size_t size_;
    bit_size growth_;
    tape function_;
    std::size_t index_ = 0; ///< of the member
    std::vector<any_bits> before_;
    any_bits elapsed_;
    std::uint64_t patience_ = 0, waited_ = 0; ///< in steps
    bit_size lost_ = 0;
};

} // namespace furiko::detail
