#pragma once

#include <furiko/detail/digits/proof/limb_polynomials.hpp>
#include <furiko/detail/digits/proof/pose.hpp>
#include <furiko/detail/digits/proof/tube.hpp>

#include "analysis/proofs/proof_support.hpp"

/// A step such as no solver would propose: of any order and length, and with first terms of few bits.
class spoiled_step {
public:
    struct recipe {
        int order;
        any_bits h;
        int first_bits = 200, bits = 100;
    };

    spoiled_step(const ode_system& system, const std::vector<any_bits>& start, const any_bits& time,
                 const recipe& how)
        : posed(furiko::detail::proof::pose(system.recorded(), 100)), program(*posed.program),
          series(program, how.bits, how.order), rough(program, how.order, 0x1p1000),
          polynomials(program, series, rough, how.order) {
        const furiko::detail::bits_scope scope(how.first_bits);
        std::vector<any_bits> point = start;
        furiko::detail::tape_evaluator<any_bits> clocks(program.clock.function), values(program.values);
        clocks.run(std::array{time});
        for (std::size_t i = 0; i < program.clocks(); ++i) point.push_back(clocks.output(i));
        point.resize(program.values.inputs); // every switch is off
        values.run(point);
        series.start_from(values, {});
        series.begin(how.h);
        for (int k = 1; k <= how.order; ++k) {
            series.extend_state(k);
            if (k < how.order) series.extend_others(k);
        }
        rough.measure(series, how.order);
    }
    spoiled_step(const spoiled_step&) = delete;
    spoiled_step& operator=(const spoiled_step&) = delete;

    fine value(furiko::detail::node_id id, int degree, const fine& s) const {
        fine total = 0;
        for (int k = degree; k >= 0; --k) total = total * s + in_fine(series.coefficient(id, k));
        return total;
    }

    furiko::detail::proof::problem posed;
    const furiko::detail::series_program& program;
    furiko::detail::limb_series series;
    furiko::detail::rough_polynomials<furiko::detail::proof::bound> rough;
    furiko::detail::proof::limb_polynomials polynomials;
};
