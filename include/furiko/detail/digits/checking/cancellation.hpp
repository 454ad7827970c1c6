#pragma once

#include <furiko/detail/digits/estimate.hpp>
#include <furiko/detail/digits/proof/formulas.hpp>
#include <numeric>
#include <optional>
#include <vector>

namespace furiko::detail {

/// Two passes agree on a wrong result if both round away the 1e-50 t of sqrt(1 + 1e-50 t) - 1, or both take
/// the sign of what is only a rounding error. Balls show either. So this evaluates the model in balls within
/// every step of a cheap run, and notes how many bits it loses there.
class cancellation_probe final : public observer_list {
public:
    /// For the first, the last and the middle member. Nothing if it was cancelled.
    static std::optional<bit_size> lost_bits(const digits_problem& problem, bit_size growth) {
        cancellation_probe cancellation(problem, growth);
        const timeline line{problem.line().from, problem.line().until, 64};
        const run_job job{.line = line,
                          .caller = problem.run.caller.without_progress(),
                          .max_steps = problem.run.max_steps};
        for (const std::size_t index : problem.typical_members()) {
            std::vector<member> one{start_of(problem, index, line.bits)};
            cancellation.index_ = index;
            cancellation.before_ = one[0].state;
            cancellation.elapsed_ = 0;
            run_members(job,
                        {limb_runners({series_of(problem.system.recorded()), {}, {line, problem.events()}},
                                      problem.system.recorded()),
                         {}},
                        one, cancellation);
            if (!one[0].ending) return {};
        }
        return cancellation.lost_;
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

    bool adjust(std::size_t /*index*/, const any_bits& elapsed, std::span<any_bits> state) override {
        if (elapsed > elapsed_) probe(elapsed, state);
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

    /// What has no bound gets more bits. Where none help, as on a switch that the state rests on, they are
    /// tried ever more seldom.
    void probe(const any_bits& elapsed, std::span<const any_bits> state) {
        std::vector<std::size_t> open(function_.outputs.size());
        std::iota(open.begin(), open.end(), 0);
        open = note_losses(function_, open, elapsed, state, precisions[0]);
        if (open.empty() || ++waited_ <= patience_) return;
        for (const int bits : std::span(precisions).subspan(1)) {
            std::vector<node_id> wanted;
            wanted.reserve(open.size());
            for (const std::size_t i : open) wanted.push_back(function_.outputs[i]);
            if (!open.empty()) open = note_losses(function_.computing(wanted), open, elapsed, state, bits);
        }
        patience_ = open.empty() ? 0 : 2 * patience_ + 1;
        waited_ = 0;
    }

    /// The tape computes the formulas with these numbers. Returns those that have no bound at this precision.
    std::vector<std::size_t> note_losses(const tape& part, const std::vector<std::size_t>& numbers,
                                         const any_bits& elapsed, std::span<const any_bits> state, int bits) {
        const bits_scope scope(bits);
        const std::vector<proof::ball> values = proof::evaluate_nodes(part, point_within(elapsed, state));
        const std::vector<bool> is_undefined = proof::undefined_nodes(part, values);
        // The estimate has allowed for errors in the last bits of the state.
        const bit_size size = std::max({largest_size(state), largest_size(before_), -growth_});
        std::vector<std::size_t> open;
        for (std::size_t k = 0; k < numbers.size(); ++k) {
            const proof::ball& value = values[part.outputs[k]];
            if (is_undefined[part.outputs[k]]) continue;
            if (!proof::is_bounded(value.most())) {
                open.push_back(numbers[k]);
                continue;
            }
            const bit_size allowed = numbers[k] < size_
                                         ? size - size_in_bits(elapsed - elapsed_)
                                         : std::max<bit_size>({size_in_bits(value.middle), size, 0});
            const bit_size lost = size_in_bits(static_cast<any_bits>(value.radius)) + bits - allowed;
            lost_ = std::max<bit_size>({lost_, lost, bits == precisions[0] ? 0 : bits});
        }
        if (!open.empty() && bits == precisions.back()) refuse_noise(part, values);
        return open;
    }

    /// Operands that are equal to the last bit compare alike at every precision. Others need not.
    static void refuse_noise(const tape& part, const std::vector<proof::ball>& values) {
        for (node_id id = 0; id < part.size(); ++id) {
            const auto& [op, args] = part.nodes[id];
            if (op != operation::less || proof::is_certain(values[id])) continue;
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
