#pragma once

// The command line of googol and googol_mpi.

#include "support/program.hpp"
#include "words.hpp"

#include <iostream>

namespace googol {

inline void add_flags(examples::program& app, job& asked) {
    app.count("--members", asked.members, 1, 10'000'000, "How many pendulums");
    app.number("--offset", asked.offset, "The gap between neighbours in the first angle");
    app.list("--theta", asked.theta, "The three angles of member 0, from straight down");
    app.choice("--method", asked.method, {"rk4", "taylor"}, "The method");
    app.number("--dt", asked.dt, "The step of rk4");
    app.number("--t-end", asked.t_end, "The time of the end");
    app.count("--bits", asked.bits, 16, furiko::max_bits, "The precision; 53 is double");
    app.count("--digits", asked.digits, 1, 19000,
              "For taylor: choose the bits so that N decimals are right at the end");
    app.choice("--backend", asked.backend, {"lanes", "cpp_bin_float", "gmp", "mpfr"}, "The arithmetic");
    app.count("--threads", asked.threads, 1, 4096, "Threads [every core that the process may use]");
    asked.saving.add_flags(app);
}

inline void check_flags(const examples::program& app, const job& asked) {
    using examples::require;
    require(asked.theta.size() == 3, "--theta needs 3 angles, not " + std::to_string(asked.theta.size()));
    require(asked.dt > 0, "--dt must be positive, also for a run backward");
    require(
        asked.backend != "cpp_bin_float" || asked.bits == 512 || asked.bits == 53,
        "--backend cpp_bin_float is compiled for --bits 512 only; lanes, gmp and mpfr take any precision");
    if (asked.digits > 0) {
        require(asked.method == "taylor",
                "--digits needs --method taylor, since rk4 leaves the true trajectory");
        require(!app.has("--bits"), "--digits chooses the bits itself: leave out --bits");
        require(asked.backend == "lanes", "--digits runs on --backend lanes only");
    }
    asked.saving.check(app);
    for (const char* name : {"index.html", "final.csv", "spread.csv", "proof.csv"})
        require(!asked.saving.is_at(asked.out / name), "--checkpoint must not be one of the result files");
}

inline findings run_backend(const job& asked) {
    if (asked.digits > 0) return to_digits(asked);
    if (asked.bits == 53) return in_double(asked);
    if (asked.backend == "lanes") return on_lanes(asked);
    if (asked.backend == "gmp") return in_gmp(asked);
    if (asked.backend == "mpfr") return in_mpfr(asked);
    return in_cpp_bin_float(asked);
}

inline void carry_out(const examples::program& app, job asked) {
    check_flags(app, asked);
    if (asked.bits == 53 && asked.backend != "lanes")
        std::cerr << "note: 53 bits are double, so --backend has no effect\n";
    if (asked.bits == 53) asked.backend = "lanes";
    if (asked.method == "taylor" && app.has("--dt"))
        std::cerr << "note: taylor chooses its own steps, so --dt has no effect\n";
    const findings found = run_backend(asked);
    if (asked.cluster.rank == 0) std::cout << summary(asked, found);
}

} // namespace googol
