#pragma once

#include <furiko/basics/model.hpp>

// How fast a figure moves, which tells how many samples a picture needs.
namespace furiko {

/// The coordinates that the eye follows: each rod as a vector, or without rods each cart and bob. A cart that
/// travels far thus hides no swing. player/survey_script.hpp takes the same from a frame.
inline std::vector<double> posture_of(const geometry& shape) {
    std::vector<double> posture;
    for (const auto& [from, to] : shape.rods)
        posture.insert(posture.end(), {to[0] - from[0], to[1] - from[1], to[2] - from[2]});
    if (!posture.empty()) return posture;
    for (const auto* points : {&shape.carts, &shape.bobs})
        for (const geometry::point& p : *points) posture.insert(posture.end(), p.begin(), p.end());
    return posture;
}

/// The rates of the posture, by a forward difference along those of the state.
template <class Model, class State>
std::vector<double> posture_rates(const Model& model, const State& x, const State& rate) {
    using namespace detail;
    using T = value_t<State>;
    double size = 0, fastest = 0;
    for (std::size_t i = 0; i < size_of(x); ++i) {
        size = std::max(size, std::abs(scalar_cast<double>(at(x, i))));
        fastest = std::max(fastest, std::abs(scalar_cast<double>(at(rate, i))));
    }
    // Half of the bits balances rounding against curvature, and a geometry has only those of a double.
    const double nudge = std::ldexp(size > 0 ? size : 1, -std::min(bits_of<T>(), 53) / 2);
    const double h = fastest > 0 ? nudge / fastest : 1;
    const std::vector<double> now = posture_of(model.geometry(x));
    std::vector<double> change = posture_of(model.geometry(moved(x, scalar_cast<T>(h), rate)));
    change.resize(now.size());
    for (std::size_t i = 0; i < now.size(); ++i) change[i] = (change[i] - now[i]) / h;
    return change;
}

} // namespace furiko
