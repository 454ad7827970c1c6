#pragma once

#include "any_model.hpp"
#include "program.hpp"
#include "settings.hpp"

#include <iostream>
#include <string>
#include <vector>

namespace examples {

/// A model with its start, and the names of the state's components.
template <furiko::scalar T>
struct problem {
    any_model<T> model;
    furiko::exact_state<std::vector<T>> start;
    std::vector<std::string> names;
    bool has_energy;
};

/// MODEL, --set, --state and --bits, which several programs share.
///
///     examples::model_flags flags(app);
///     return app.run(argc, argv, [&] {
///         flags.with_scalar([&]<class T>() { const auto [model, start, names, has_energy] = flags.read<T>();
///         });
///     });
class model_flags {
public:
    std::string name;
    int bits = 53;

    explicit model_flags(program& app) {
        app.choice("MODEL", name,
                   {"triple", "chain", "springs", "cart", "free_pendulum", "lorenz", "rossler",
                    "henon_heiles", "arenstorf"},
                   "The model")
            ->required();
        app.add_option("--set", settings_, "A parameter; repeat the flag for each")
            ->type_name("NAME=VALUE")
            ->allow_extra_args(false)
            ->default_str("");
        CLI::Option* state = app.list("--state", state_, "The start, in place of the model's own");
        app.list("--rigid-state", rigid_state_, "For springs: start preloaded, from these angles and rates")
            ->excludes(state);
        app.count("--bits", bits, 16, furiko::max_bits, "The precision; 53 is double");
        app.footer(R"(Models, their parameters with the defaults, and their states:
  triple, chain  l=1,1,0.5 m=1,1,0.5 g=1         angles, then rates
  springs        l=1,1,0.5 m=1,1,0.5 g=1 k=1e6   x, y, angle of each rod, then rates
  cart           M=10 m=1 L=1 g=10 f0=0          x, angle, then rates
                 w=sqrt(g/L)
  free_pendulum  as cart, and track=rail|plane   cart and bob positions, then velocities
  lorenz         sigma=10 rho=28 beta=8/3        x, y, z
  rossler        a=0.2 b=0.2 c=5.7               x, y, z
  henon_heiles                                   x, y, then rates
  arenstorf      mu=0.012277471                  x, y, then rates)");
    }
    model_flags(const model_flags&) = delete;
    model_flags& operator=(const model_flags&) = delete;

    /// Calls job.operator()<T>() with double, or with furiko::any_bits at the chosen precision.
    template <class Job>
    void with_scalar(const Job& job) const {
        if (bits == 53) return job.template operator()<double>();
        const furiko::precision_scope scope(bits);
        job.template operator()<furiko::any_bits>();
    }

    template <furiko::scalar T>
    problem<T> read() const {
        furiko::detail::require(rigid_state_.empty() || name == "springs",
                                "--rigid-state is for springs only");
        settings given(name, settings_);
        if (name == "triple") return chain<T, furiko::triple_pendulum<T>>(given);
        if (name == "chain") return chain<T, furiko::rigid_chain<T>>(given);
        if (name == "springs") return springs<T>(given);
        if (name == "free_pendulum") return free_pendulum<T>(given);
        if (name == "cart") {
            typename furiko::cart_pendulum<T>::settings s;
            given.read("M m L g f0 w", s.M, s.m, s.L, s.g, s.f0, s.w);
            return posed<T>(furiko::cart_pendulum<T>(s), {"x", "theta", "v", "omega"}, {0, 1, 0, 0});
        }
        if (name == "lorenz") {
            typename furiko::lorenz<T>::settings s;
            given.read("sigma rho beta", s.sigma, s.rho, s.beta);
            return posed<T>(furiko::lorenz<T>(s), {"x", "y", "z"}, parse_list("-15.8, -17.48, 35.64"));
        }
        if (name == "rossler") {
            typename furiko::rossler<T>::settings s;
            given.read("a b c", s.a, s.b, s.c);
            return posed<T>(furiko::rossler<T>(s), {"x", "y", "z"}, {1, 1, 0});
        }
        if (name == "henon_heiles") {
            given.read("");
            return posed<T>(furiko::henon_heiles<T>(), {"x", "y", "vx", "vy"},
                            parse_list("0, -0.1, 0.49, 0"));
        }
        typename furiko::arenstorf<T>::settings s;
        given.read("mu", s.mu);
        return posed<T>(furiko::arenstorf<T>(s), {"x", "y", "vx", "vy"},
                        parse_list("0.994, 0, 0, -2.00158510637908252240537862224"));
    }

private:
    using names = std::vector<std::string>;
    using numbers = std::vector<furiko::exact>;

    /// x1, y1, x2, y2, ... for each group of letters in turn.
    static names numbered(std::size_t rods, const std::vector<names>& groups) {
        names all;
        for (const names& group : groups)
            for (std::size_t i = 1; i <= rods; ++i)
                for (const std::string& each : group) all.push_back(each + std::to_string(i));
        return all;
    }

    static numbers raised(std::size_t rods) {
        numbers start(rods, furiko::exact(8) / 5);
        start.resize(2 * rods);
        return start;
    }

    const numbers& checked(const numbers& given, const names& expected, const std::string& flag) const {
        std::string list;
        for (std::size_t i = 0; i < expected.size() && i < 18; ++i) list += (i == 0 ? "" : ",") + expected[i];
        furiko::detail::require(given.size() == expected.size(),
                                flag + " has " + std::to_string(given.size()) + " numbers, but " +
                                    std::to_string(expected.size()) + " were expected for " + name + ": " +
                                    list + (expected.size() > 18 ? ",..." : ""));
        return given;
    }

    template <class T, class Model>
    problem<T> posed(const Model& model, const names& components, const numbers& usual_start) const {
        const numbers& start = state_.empty() ? usual_start : checked(state_, components, "--state");
        return {any_model<T>(model), furiko::exact_state<std::vector<T>>(start), components,
                furiko::has_energy<Model, std::vector<T>>};
    }

    template <class T, class Chain>
    problem<T> chain(const settings& given) const {
        typename Chain::settings s;
        given.read("l m g", s.l, s.m, s.g);
        const Chain model(s);
        return posed<T>(model, numbered(model.rods(), {{"theta"}, {"omega"}}), raised(model.rods()));
    }

    template <class T>
    problem<T> springs(const settings& given) const {
        typename furiko::spring_chain<T>::settings s;
        given.read("l m g k", s.l, s.m, s.g, s.k.values);
        const furiko::spring_chain<T> model(s);
        const furiko::exact_state<std::vector<T>> rigid(
            rigid_state_.empty()
                ? raised(model.rods())
                : checked(rigid_state_, numbered(model.rods(), {{"theta"}, {"omega"}}), "--rigid-state"));
        return posed<T>(model, numbered(model.rods(), {{"x", "y", "theta"}, {"vx", "vy", "omega"}}),
                        furiko::detail::exact_values(model.from_rigid(rigid)));
    }

    template <class T>
    problem<T> free_pendulum(const settings& given) const {
        typename furiko::free_pendulum<T>::settings s;
        given.read("M m L g f0 w track", s.M, s.m, s.L, s.g, s.f0, s.w, s.track);
        const furiko::free_pendulum<T> model(s);
        problem<T> made = posed<T>(model,
                                   {"cart_x", "cart_y", "cart_z", "bob_x", "bob_y", "bob_z", "cart_vx",
                                    "cart_vy", "cart_vz", "bob_vx", "bob_vy", "bob_vz"},
                                   {0, 0, 0, 0, 0, -s.L, 0, 0, 0, 2, 2, 0});
        const std::vector<T>& x = made.start;
        furiko::detail::require(x[8] == 0 && (s.track == furiko::track::plane || x[7] == 0),
                                "--state: the cart's velocity must lie along its track");
        furiko::detail::require(x[0] != x[3] || x[1] != x[4] || x[2] != x[5],
                                "--state: the bob must be a rod's length L from the cart, not on it");
        const auto [length, rate] = model.residual(x);
        if (std::abs(furiko::scalar_cast<double>(length)) + std::abs(furiko::scalar_cast<double>(rate)) >
            1e-4)
            std::cerr << "note: at the start the rod's length is off L by " << furiko::to_string(length, 3)
                      << " and changes at the rate " << furiko::to_string(rate, 3) << '\n';
        return made;
    }

    std::vector<std::string> settings_;
    numbers state_, rigid_state_;
};

} // namespace examples
