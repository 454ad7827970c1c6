// Single runs in double, header-only and with the flags of the peers. It is a worker; see protocol.hpp.
#include "worker/runs.hpp"

#include <furiko/methods/dopri5.hpp>

namespace {

bench::reply answer(const bench::request& asked) {
    return bench::with_model<double>(asked, [&](const auto& model, const auto& start) {
        if (asked["job"] == "controlled") return bench::repeated<furiko::dopri5>(asked, model, start);
        const furiko::rk4 method{furiko::parse(asked["dt"])};
        return bench::timed(
            [&] { return integrate(model, method, start, {.until = furiko::parse(asked["until"])}); });
    });
}

} // namespace

int main() { bench::serve(answer); }
