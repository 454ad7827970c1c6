#pragma once

#include <furiko/catalogue/models.hpp>
#include <furiko/detail/catalogue/built_in.hpp>
#include <furiko/detail/digits/proof/formulas.hpp>
#include <furiko/models/arenstorf.hpp>
#include <furiko/models/cart_pendulum.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/n_body.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/models/rossler.hpp>
#include <furiko/models/spring_chain.hpp>

namespace furiko {
namespace detail::catalogue {

using names = std::vector<std::string>;
using numbers = std::vector<exact_for<core::real>>;

/// x1, y1, x2, y2, ... for each group of letters in turn.
inline names numbered(std::size_t count, const std::vector<names>& groups) {
    names all;
    for (const names& group : groups)
        for (std::size_t i = 1; i <= count; ++i)
            for (const std::string& each : group) all.push_back(each + std::to_string(i));
    return all;
}

inline catalogue_entry entry(names components, const numbers& start) {
    return {std::move(components),
            [start](const core::precision& wanted) { return core::start(start, wanted); }};
}

inline numbers raised(std::size_t rods) {
    numbers start(rods, exact(8) / 5);
    start.resize(2 * rods);
    return start;
}

template <class Chain>
core::model chain(const catalogue_settings& given) {
    typename Chain::settings s;
    given.read({"l", "m", "g"}, s.l, s.m, s.g);
    const Chain model(s);
    return in_catalogue(model, entry(numbered(model.rods(), {{"theta"}, {"omega"}}), raised(model.rods())));
}

/// The springs are preloaded from the angles and rates of a rigid chain. A proof gets that as formulas.
inline core::start preloaded(const spring_chain<any_bits>& model,
                             const std::vector<exact_for<any_bits>>& rigid, const core::precision& wanted) {
    const std::vector<exact> values(rigid.begin(), rigid.end());
    const auto held = wanted.is_double()
                          ? copy_state<std::vector<exact>>(
                                model_cast<double>(model).from_rigid(copy_state<std::vector<double>>(values)))
                          : copy_state<std::vector<exact>>(model_cast<any_bits>(model).from_rigid(
                                copy_state<std::vector<any_bits>>(values)));
    // Only a proof asks, so a long chain is not recorded for other runs.
    const auto formulas = [model, rigid](int bits) {
        return proof::balls_of_formulas(record([&](recording& session) {
            session.builder().keeps = fidelity::verbatim();
            return model_cast<expression>(model).from_rigid(copy_state<expressions>(rigid));
        }))(bits);
    };
    return {held, errors_against(formulas, held), wanted};
}

inline core::model springs(const catalogue_settings& given) {
    spring_chain<any_bits>::settings s;
    std::vector<exact_for<any_bits>> rigid;
    given.read({"l", "m", "g", "k", "rigid_state"}, s.l, s.m, s.g, s.k.values, rigid);
    const spring_chain<any_bits> model(s);
    if (rigid.empty()) convert(rigid, raised(model.rods()));
    require(rigid.size() == 2 * model.rods(),
            "rigid_state has " + std::to_string(rigid.size()) + " numbers, but " +
                std::to_string(2 * model.rods()) +
                " were expected: " + listed(numbered(model.rods(), {{"theta"}, {"omega"}}), ","));
    return in_catalogue(
        model, {numbered(model.rods(), {{"x", "y", "theta"}, {"vx", "vy", "omega"}}),
                [model, rigid](const core::precision& wanted) { return preloaded(model, rigid, wanted); }});
}

inline core::model cart(const catalogue_settings& given) {
    cart_pendulum<any_bits>::settings s;
    given.read({"M", "m", "L", "g", "f0", "w"}, s.M, s.m, s.L, s.g, s.f0, s.w);
    return in_catalogue(cart_pendulum<any_bits>(s), entry({"x", "theta", "v", "omega"}, {0, 1, 0, 0}));
}

inline core::model free_cart(const catalogue_settings& given) {
    free_pendulum<any_bits>::settings s;
    given.read({"M", "m", "L", "g", "f0", "w", "track"}, s.M, s.m, s.L, s.g, s.f0, s.w, s.track);
    const free_pendulum<any_bits> model(s);
    catalogue_entry made =
        entry({"cart_x", "cart_y", "cart_z", "bob_x", "bob_y", "bob_z", "cart_vx", "cart_vy", "cart_vz",
               "bob_vx", "bob_vy", "bob_vz"},
              {0, 0, 0, 0, 0, exact_for<core::real>(-s.L, s.L.type_bits()), 0, 0, 0, 2, 2, 0});
    made.check = [model, is_on_rail = s.track == track::rail](const core::start& start) -> std::string {
        const std::vector<any_bits>& x = start.held();
        require(x[8] == 0 && (!is_on_rail || x[7] == 0), "the cart's velocity must lie along its track");
        require(x[0] != x[3] || x[1] != x[4] || x[2] != x[5],
                "the bob must be a rod's length L from the cart, not on it");
        const auto [length, rate] = model.residual(x);
        if (abs(length) + abs(rate) <= 1e-4) return {};
        return "at the start the rod's length is off L by " + to_string(length, 3) +
               " and changes at the rate " + to_string(rate, 3);
    };
    return in_catalogue(model, made);
}

inline core::model convection(const catalogue_settings& given) {
    lorenz<any_bits>::settings s;
    given.read({"sigma", "rho", "beta"}, s.sigma, s.rho, s.beta);
    return in_catalogue(lorenz<any_bits>(s),
                        entry({"x", "y", "z"}, core::evaluate_list("-15.8, -17.48, 35.64")));
}

inline core::model spiral(const catalogue_settings& given) {
    rossler<any_bits>::settings s;
    given.read({"a", "b", "c"}, s.a, s.b, s.c);
    return in_catalogue(rossler<any_bits>(s), entry({"x", "y", "z"}, {1, 1, 0}));
}

inline core::model star(const catalogue_settings& given) {
    given.read({});
    return in_catalogue(henon_heiles<any_bits>(),
                        entry({"x", "y", "vx", "vy"}, core::evaluate_list("0, -0.1, 0.49, 0")));
}

inline core::model satellite(const catalogue_settings& given) {
    arenstorf<any_bits>::settings s;
    given.read({"mu"}, s.mu);
    return in_catalogue(
        arenstorf<any_bits>(s),
        entry({"x", "y", "vx", "vy"}, core::evaluate_list("0.994, 0, 0, -2.00158510637908252240537862224")));
}

inline core::model bodies(const catalogue_settings& given) {
    n_body<any_bits>::settings s;
    given.read({"m", "G"}, s.m, s.G);
    // Chenciner and Montgomery's figure of eight, with the start that Simó computed.
    const auto start = [count = s.m.size()](const core::precision& wanted) {
        require(count == 3, "only three bodies have a start of their own: give the whole state");
        return core::start(core::evaluate_list("0.97000436, -0.24308753, 0, -0.97000436, 0.24308753, 0, 0, "
                                               "0, 0, 0.466203685, 0.43236573, 0, "
                                               "0.466203685, 0.43236573, 0, -0.93240737, -0.86473146, 0"),
                           wanted);
    };
    return in_catalogue(n_body<any_bits>(s),
                        {numbered(s.m.size(), {{"x", "y", "z"}, {"vx", "vy", "vz"}}), start});
}

struct listing {
    core::catalogue_model model;
    core::model (*make)(const catalogue_settings&);
};

// clang-format off
inline constexpr std::array<listing, 10> all{{
    {{"triple", "Triple pendulum", "l=1,1,0.5 m=1,1,0.5 g=1", "angles, then rates"}, chain<triple_pendulum<any_bits>>},
    {{"chain", "Chain of rigid rods", "l=1,1,0.5 m=1,1,0.5 g=1", "angles, then rates"}, chain<rigid_chain<any_bits>>},
    {{"springs", "Chain with springs for hinges", "l=1,1,0.5 m=1,1,0.5 g=1 k=1e6",
      "x, y, angle of each rod, then rates"}, springs},
    {{"cart", "Pendulum on a cart", "M=10 m=1 L=1 g=10 f0=0 w=sqrt(g/L)", "x, angle, then rates"}, cart},
    {{"free_pendulum", "Pendulum on a free cart", "as cart, and track=rail|plane",
      "cart and bob positions, then velocities"}, free_cart},
    {{"lorenz", "Lorenz system", "sigma=10 rho=28 beta=8/3", "x, y, z"}, convection},
    {{"rossler", "Rössler system", "a=0.2 b=0.2 c=5.7", "x, y, z"}, spiral},
    {{"henon_heiles", "Hénon–Heiles system", "", "x, y, then rates"}, star},
    {{"arenstorf", "Restricted three-body problem", "mu=0.012277471", "x, y, then rates"}, satellite},
    {{"n_body", "Bodies under gravity", "m=1,1,1 G=1", "x, y, z of each body, then rates"}, bodies},
}};
// clang-format on

} // namespace detail::catalogue

FURIKO_INLINE std::vector<core::catalogue_model> core::built_in_models() {
    using detail::catalogue::all;
    return detail::generate_state<std::vector<catalogue_model>>(
        all.size(), [](std::size_t i) { return all.at(i).model; });
}

FURIKO_INLINE core::model core::built_in(std::string_view name, std::string_view settings, int bits) {
    using namespace detail;
    const core_scope scope(512);
    const auto known = generate_state<std::vector<std::string>>(
        catalogue::all.size(), [](std::size_t i) { return catalogue::all.at(i).model.name; });
    const std::size_t place = place_of(name, known);
    require(place < known.size(), in_quotes(name) + " is not one of " + listed(known, "|"));
    return catalogue::all.at(place).make({known[place], settings, bits});
}

} // namespace furiko
