#pragma once

#include <array>
#include <furiko/detail/analysis/solving/problem.hpp>
#include <furiko/detail/analysis/solving/rounding.hpp>
#include <furiko/detail/digits/cost.hpp>
#include <furiko/detail/planning/radau_stages.hpp>
#include <furiko/detail/planning/recorded_model.hpp>
#include <furiko/detail/tape/limits.hpp>
#include <furiko/detail/tape/rounded_constants.hpp>
#include <map>

namespace furiko::detail::solving {

/// How accurately a pass computes.
struct level {
    int bits;
    /// A twin's rounding errors are 2^gain times those of the arithmetic.
    int gain;
    /// The tolerance of dopri5 and radau is 2^slack roundings, and 16 times that for a twin.
    int slack;

    /// Bits cost little on the engine, so there a twin errs so much more than the trajectory that it cannot
    /// stay close by chance.
    static constexpr int wide_gain = 12;
    static level wide(int bits) { return {bits, wide_gain, wide_gain - 4}; }
    /// Without bits to spare, a twin that erred far more would have a good run repeated.
    static level narrow(int bits) { return {bits, 3, 10}; }

    bool is_wide() const { return gain == wide_gain; }
    bool operator==(const level&) const = default;
};

struct work_done {
    std::uint64_t steps, crossings;

    explicit work_done(const member& m) : steps(m.steps), crossings(m.crossings) {}
};

inline exact two_to(int exponent) { return exact(ldexp(any_bits(1), exponent)); }

/// What the passes derive from a problem once.
class prepared_problem : public solve_problem {
public:
    tape rates = failed_tape(why_called);
    /// Of the rates and of the columns, from `with_shaken_operands`.
    std::optional<tape> shaken_rates, shaken_columns;
    std::optional<tape> twin_columns;

    explicit prepared_problem(const solve_problem& given) : solve_problem(given), operations_(10 * size) {
        if (written_columns) {
            shaken_columns = with_shaken_operands(as_run(*written_columns), size);
            twin_columns = as_run(with_rounded_moved(*written_columns));
        }
        if (!system) return;
        rates = as_run(system->recorded().rates);
        shaken_rates = with_shaken_operands(rates, size);
        operations_ = rates.size();
        program_ = series_of(system->recorded());
    }

    std::size_t column_count() const { return shaken_columns ? shaken_columns->outputs.size() / 2 : 0; }
    bool is_in_double(const level& at) const { return system ? !at.is_wide() : run.scalar.is_double(); }

    /// Whether the caller's scalar does, which may have a narrower range than a pass.
    template <scalar T>
    bool holds(const std::vector<T>& x) const {
        return std::all_of(x.begin(), x.end(),
                           [&](const T& each) { return size_in_bits(each) < run.scalar.range; });
    }

    /// The level of a run in the caller's scalar, or in double if the model is recorded. A loose aim leaves
    /// bits to spare. They loosen the tolerance of dopri5 and radau, and raise the gain, as far as leaves
    /// room for errors to grow.
    level narrow_level() const {
        level made = level::narrow(system ? 53 : line().bits);
        if (!aimed_bits) return made;
        const int spare = made.bits - std::max(*aimed_bits, 10);
        // A crossing counts only beyond the tolerance, and a recorded model is to miss none.
        if (!system || is_listed.empty()) made.slack = std::max(made.slack, spare - 12);
        made.gain = std::clamp(spare - 18, made.gain, 8);
        return made;
    }

    /// The level of a plain run. A wide scalar gets the bits that a twin's gain takes away.
    level own_level() const {
        return !system || line().bits <= 53 ? narrow_level()
                                            : level::wide(std::min(line().bits + level::wide_gain, max_bits));
    }

    /// Whether a level costs so much more than a plain run that it serves only while digits are left.
    bool is_finer_than_own(const level& at) const {
        return at.bits > own_level().bits || (aimed_bits && at.slack < own_level().slack);
    }

    /// At the start of a pass. In 900 runs with closed forms, a single one in double was over ten times too
    /// close in a dozen, and two never were. Twins of dopri5 differ by their tolerance, and not by chance.
    std::size_t twins_at(const level& at) const {
        return at.is_wide() ? 1 : !aimed_bits ? 3 : system ? 2 : 1;
    }

    /// Infinite for a method that cannot take so large a system.
    double step_seconds(method_kind kind, const level& at) const {
        if (kind == method_kind::ordinary)
            return system ? taylor_step_seconds(*program_, at.bits)
                          : dopri5_step_seconds(operations_, at.bits);
        const auto [known, is_new] = stiff_seconds_.try_emplace(at.bits, infinity);
        try {
            if (is_new) {
                const double products =
                    system ? slopes().order->products() : elimination::products_in_full(size);
                const std::size_t stages = stages_for({}, at.bits - at.slack, at.bits, size,
                                                      system ? slopes().order.get() : nullptr);
                known->second =
                    radau_step_seconds(products, system ? slopes().slopes.size() : size * operations_,
                                       operations_, stages, at.bits);
            }
        } catch (const std::invalid_argument&) {
            // It stays infinite.
        }
        return known->second;
    }
    /// Groups of components, in which no rate reads another of its group. A sparse model has few.
    const std::vector<std::vector<std::size_t>>& independent_groups() const {
        if (groups_.empty()) groups_ = detail::independent_groups(size, slopes().entries);
        return groups_;
    }

    /// Of what a member has done since an earlier moment.
    double seconds_since(const work_done& before, const member& m, method_kind kind, const level& at) const {
        return static_cast<double>(m.steps - before.steps) * step_seconds(kind, at) +
               static_cast<double>(m.crossings - before.crossings) * crossing_seconds(at.bits);
    }
    double proved_seconds(const level& at) const { return proved_step_seconds(*program_, at.bits); }
    double sample_seconds(const level& at) const { return detail::sample_seconds(size, at.bits); }

    plan plan_for(method_kind kind, const level& at, bool is_twin) const {
        const bits_scope scope(at.bits);
        const exact tolerance = two_to(at.slack + (is_twin ? 4 : 0) - at.bits);
        const step_limits limits{tolerance, max_step,
                                 least_size > 0 ? std::optional(tolerance * exact(least_size))
                                                : std::nullopt};
        if (!system) return plan_called(kind, limits);
        const ode_system model = is_twin ? twin_system(kind, at) : *system;
        const core::precision scalar = at.is_wide() ? core::precision::of<any_bits>() : 53;
        const core::method method =
            kind == method_kind::stiff
                ? recorded_method<formula_kind::radau>("radau", limits)
                : taylor_method(
                      {is_twin ? std::optional(two_to(at.gain - at.bits)) : std::nullopt, max_step});
        std::vector<member> one{{std::vector<any_bits>(size), 0}};
        return method.plan({recorded_parts(model),
                            method,
                            scalar,
                            {line().from, line().until, at.bits},
                            {.keep_solution = keeps_solution && !is_twin},
                            one});
    }

private:
    const sparse_jacobian& slopes() const { return slopes_ ? *slopes_ : slopes_.emplace(rates); }

    /// A tape as it was written, with its constants folded as a run folds them.
    static tape as_run(const tape& written) {
        return with_exact_divisors(record([&](recording& session) {
            session.builder().keeps = fidelity::of(53);
            return replay(written, session.inputs(written.inputs));
        }));
    }

    /// A twin takes a rounded double for another of the numbers that it may stand for.
    ode_system twin_system(method_kind kind, const level& at) const {
        recorded_system twin = with_rounded_moved(system->recorded());
        if (!at.is_wide() && kind == method_kind::ordinary)
            twin.rates = with_constants_rounded_worse(as_run(twin.rates), size, 1 << at.gain);
        for (recorded_event& each : twin.events)
            if (each.reset) {
                each.change = reset_rounded_worse(each, at.bits, at.gain);
                each.reset.reset();
            }
        return {std::move(twin), {}, {}};
    }

    std::size_t operations_;
    mutable std::map<int, double> stiff_seconds_; ///< by the bits
    std::shared_ptr<const series_program> program_;
    mutable std::optional<sparse_jacobian> slopes_;
    mutable std::vector<std::vector<std::size_t>> groups_;
};

/// The runners of both methods, each made when it is first needed.
class runner_pair {
public:
    runner_pair(const prepared_problem& problem, const level& at, bool is_twin)
        : problem_(problem), at_(at), is_twin_(is_twin) {}

    void advance(method_kind kind, member& m, const segment& part, sample_sink& sink) {
        made(kind).second->advance({&m, 1}, 0, part, sink);
    }
    const plan& plan_of(method_kind kind) { return made(kind).first; }

private:
    using planned = std::pair<plan, std::unique_ptr<runner>>;

    planned& made(method_kind kind) {
        planned& slot = both_[static_cast<std::size_t>(kind)];
        if (!slot.second) {
            slot.first = problem_.plan_for(kind, at_, is_twin_);
            slot.second = slot.first.make_runner();
        }
        return slot;
    }

    const prepared_problem& problem_;
    level at_;
    bool is_twin_;
    std::array<planned, 2> both_;
};

} // namespace furiko::detail::solving
