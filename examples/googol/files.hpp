#pragma once

#include "words.hpp"

#include <furiko/io/csv.hpp>
#include <furiko/io/html_player.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/result.hpp>

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace googol {

template <class T>
using state = std::array<T, 6>;

/// A picture needs no more than double, whose sines are far cheaper.
struct sketch {
    furiko::triple_pendulum<double> pendulum;

    template <class T>
    furiko::geometry geometry(const state<T>& x) const {
        state<double> near{};
        for (std::size_t rod = 0; rod < 3; ++rod) near[rod] = furiko::scalar_cast<double>(x[rod]);
        return pendulum.geometry(near);
    }
};

/// The three files. They are claimed at once, so that a bad folder shows before the work, and get their names
/// only after a whole run. Under MPI the first process has them.
class files {
public:
    explicit files(const job& asked) {
        if (asked.cluster.rank != 0) return;
        page_.emplace(sketch{}, asked.out / "index.html", furiko::html_options{title(asked), caption(asked)});
        final_.emplace(asked.out / "final.csv",
                       std::vector<std::string>{"theta1", "theta2", "theta3", "omega1", "omega2", "omega3"});
        spread_.emplace(asked.out / "spread.csv");
    }

    // As an observer it films the run.
    template <class T>
    void operator()(const std::vector<state<T>>& members, const T& t) {
        (*page_)(members, t);
    }
    std::string save() const { return page_ ? page_->save() : ""; }
    void restore(std::string_view saved) {
        if (page_) page_->restore(saved);
    }

    template <class T>
    void write(const std::vector<state<T>>& last, const T& end,
               const std::vector<furiko::spread_sample<T>>& spread) {
        (*final_)(last, end);
        // Members that coincide have no logarithm of their spread, and so no row.
        spread_->write("t,log10_spread\n");
        for (const auto& [t, log10_spread] : spread)
            if (std::isfinite(log10_spread))
                spread_->write(furiko::to_string(t) + ',' + furiko::to_string(log10_spread) + '\n');
        final_->finish();
        spread_->commit();
        page_->finish();
    }

private:
    std::optional<furiko::html_player<sketch>> page_;
    std::optional<furiko::csv_writer<>> final_;
    std::optional<furiko::detail::atomic_file> spread_;
};

} // namespace googol
