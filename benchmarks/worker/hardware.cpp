#include "runs.hpp"
#include <boost/version.hpp>
#include <furiko/detail/limbs/dispatch.hpp>

#include <furiko/analysis/lyapunov.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/spring_chain.hpp>

using namespace furiko::literals;

namespace bench {
namespace {

template <class T>
reply rk4_in(const request& asked) {
    const furiko::rk4 method{furiko::parse(asked["dt"])};
    return with_model<T>(asked, [&](const auto& model, const auto& start) {
        return timed(
            [&] { return integrate(model, method, start, {.until = furiko::parse(asked["until"])}); });
    });
}

} // namespace

reply in_hardware(const request& asked) {
    if (asked["job"] == "float") return rk4_in<float>(asked);
    if (asked["job"] == "long double") return rk4_in<long double>(asked);
    return with_model_or_lagrangian<double>(
        asked, [&](const auto& model, const auto& start) { return run(asked, model, start); });
}

reply verlet_on_springs(const request& asked) {
    const auto rods = static_cast<std::size_t>(asked.integer("rods"));
    const furiko::spring_chain<double> chain({.l = std::vector<furiko::exact_for<double>>(rods, 1)});
    std::vector<double> rigid(rods, 1.6);
    rigid.resize(2 * rods);
    const auto start = chain.from_rigid(rigid);
    const furiko::verlet method{furiko::parse(asked["dt"])};
    return timed([&] { return integrate(chain, method, start, {.until = furiko::parse(asked["until"])}); });
}

reply lorenz_spectrum(const request& asked) {
    const stopwatch watch;
    const auto result = furiko::lyapunov_spectrum(furiko::lorenz<double>(), std::array{-15.8, -17.48, 35.64},
                                                  {.until = furiko::parse(asked["until"]), .transient = 20});
    reply answer = watch.read();
    answer["state"] = state_text(result.exponents);
    return answer;
}

reply derive_chain(const request& asked) {
    const auto rods = static_cast<std::size_t>(asked.integer("rods"));
    const furiko::rigid_chain<double> chain({.l = std::vector<furiko::exact_for<double>>(rods, 1)});
    const auto derive = [&](const auto& lagrangian) {
        const stopwatch watch;
        [[maybe_unused]] const auto model = furiko::from_lagrangian<double>(
            lagrangian, {.coordinates = rods, .parameters = chain.parameters()});
        return watch.read();
    };
    return asked.integer("lagrangian") == 0 ? derive(chain_lagrangians::by_coefficients)
                                            : derive(chain_lagrangians::by_centres);
}

reply about(const request& /*asked*/) {
    reply answer{{"kernel", furiko::detail::limbs::chosen_kernel().name},
                 {"boost", BOOST_LIB_VERSION},
                 {"long double", std::to_string(furiko::bits_of<long double>())}};
#ifdef __clang__
    answer["compiler"] = "clang++ " __clang_version__;
#else
    answer["compiler"] = "g++ " __VERSION__;
#endif
    for (const auto* kernel : furiko::detail::limbs::available_kernels())
        answer["kernels"].append(kernel->name) += ' ';
    for_each_model<double>([&](const char* name, const auto&...) { answer["models"].append(name) += ' '; });
    return answer;
}

} // namespace bench
