#include "bruss.hpp"
#include "runs.hpp"

#include <furiko/methods/radau.hpp>

namespace bench {

reply large_stiff_system(const request& asked) {
    const auto model = [](const auto& x, const auto& /*t*/) {
        auto rates = x;
        bruss_rates(x.data(), rates.data(), x.size() / 2);
        return rates;
    };
    const std::vector<double> start = bruss_start(static_cast<std::size_t>(asked.integer("points")));
    const furiko::exact tolerance = furiko::parse(asked["tolerance"]);
    const furiko::radau method{.tolerance = tolerance, .absolute = tolerance};
    return timed([&] { return integrate(model, method, start, {.until = 10}); });
}

} // namespace bench
