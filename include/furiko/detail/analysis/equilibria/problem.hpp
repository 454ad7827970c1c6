#pragma once

#include <furiko/analysis/equilibrium.hpp>
#include <furiko/detail/analysis/equilibria/root_curve.hpp>
#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <furiko/detail/loop/controls.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/tape/limits.hpp>

namespace furiko::detail {

/// A model whose equilibria are sought. Its events play no part.
class equilibrium_problem {
public:
    /// The eigenvalues of a dense matrix cost the cube of its size.
    static constexpr std::size_t most_components = 500;

    core::precision scalar;
    controls caller;
    std::optional<std::uint64_t> max_steps;
    /// Its parameters are those that are followed.
    ode_system system;
    /// Of the components that have an equation. Any others are parameters that events set, and keep these
    /// values.
    std::size_t size;
    std::vector<exact> start;
    /// From those components and the parameters to their rates, and the same with nothing simplified for a
    /// proof.
    tape rates;
    std::optional<tape> written;
    /// A parameter that an event sets is a component, and has a rounded value. No proof covers that.
    bool has_rounded_setting = false;

    equilibrium_problem(const core::model& f, const core::start& first, const equilibrium_options& options,
                        const std::vector<std::string>& free = {})
        : scalar(first.precision()), caller(options), max_steps(options.max_steps),
          system(system_for_run(f.parts(), first.size(), {}, scalar,
                                "equilibria need a model that can be recorded", free)),
          size(f.parts().system != nullptr ? f.parts().system->equations() : first.size()),
          start(first.exact_values()) {
        checked_bits(scalar.bits());
        require(size <= most_components,
                "equilibria have a limit of " + std::to_string(most_components) + " components");
        require(!system.recorded().rates.reads_inputs(first.size(), 1),
                "the model depends on the time, so it has no equilibria: set its drive to zero, or look for "
                "periodic orbits");
        rates = without_time(with_exact_divisors(system.recorded().rates));
        if (!options.prove) return;
        written = without_time(f.parts().record({first.size(), free, fidelity::verbatim()}));
        const std::vector<exact_ball> meant = first.balls()(bits());
        for (std::size_t i = size; i < start.size(); ++i)
            has_rounded_setting = has_rounded_setting || meant[i].radius != 0 || meant[i].centre != start[i];
    }

    std::size_t parameters() const { return system.parameters().size(); }
    /// A Jordan block of three leaves an eigenvalue a third of its bits.
    int bits() const { return 2 * scalar.bits() + 64; }
    /// A small model steps with bits to spare, since they cost nothing and a stiff one needs them.
    bool is_small() const { return size <= 16; }

    std::vector<bool> angles() const { return angles_of(system.recorded(), copy_state<wide_vector>(start)); }

    /// The unknowns are the components and the parameters. Without any, a last one stands in.
    root_curve curve() const {
        return {size + std::max<std::size_t>(parameters(), 1),
                [&](const expressions& unknowns) {
                    return root_equations{replay(rates, std::span(unknowns).first(rates.inputs))};
                },
                true};
    }

    execution how(const std::string& reason) const {
        return system.recorded().remarks().added_to({path::plain, "", bits(), reason}, bits());
    }

private:
    tape without_time(const tape& function) const {
        return record([&](recording& session) {
            if (function.is_verbatim) session.builder().keeps = fidelity::verbatim();
            expressions inputs = session.inputs(size);
            for (std::size_t i = size; i < start.size(); ++i) inputs.emplace_back(start[i]);
            inputs.emplace_back(0);
            for (std::size_t k = 0; k < parameters(); ++k) inputs.push_back(session.input());
            inputs.resize(function.inputs);
            expressions outputs = replay(function, inputs);
            outputs.resize(size);
            return outputs;
        });
    }
};

} // namespace furiko::detail
