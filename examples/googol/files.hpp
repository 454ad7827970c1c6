#pragma once

#include "support/radius.hpp"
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

    /// By the rates the page judges whether the samples follow the motion.
    state<double> operator()(const state<double>& x, double t) const { return pendulum(x, t); }

    template <class T>
    furiko::geometry geometry(const state<T>& x) const {
        state<double> angles{};
        for (std::size_t rod = 0; rod < 3; ++rod) angles[rod] = furiko::scalar_cast<double>(x[rod]);
        return pendulum.geometry(angles);
    }
};

/// The files. They are claimed at once, so that a bad folder shows before the work, and get their names
/// only after a whole run. Under MPI the first process has them.
class files {
public:
    explicit files(const job& asked) : asked_(asked) {
        if (asked.cluster.rank != 0) return;
        page_.emplace(sketch{}, asked.out / "index.html",
                      furiko::html_options{title(asked), caption(asked, false)});
        final_.emplace(asked.out / "final.csv",
                       std::vector<std::string>{"theta1", "theta2", "theta3", "omega1", "omega2", "omega3"});
        spread_.emplace(asked.out / "spread.csv");
        if (asked.digits > 0) proof_.emplace(asked.out / "proof.csv");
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

    /// `radii` is empty unless the last states are proved.
    template <class T>
    void write(const std::vector<state<T>>& last, const T& end,
               const std::vector<furiko::spread_sample<T>>& spread, const std::vector<T>& radii) {
        if (proof_) write_proof(last, radii);
        (*final_)(last, end);
        // Members that coincide have no logarithm of their spread, and so no row.
        spread_->write("t,log10_spread\n");
        for (const auto& [t, log10_spread] : spread)
            if (std::isfinite(log10_spread))
                spread_->write(furiko::to_string(t) + ',' + furiko::to_string(log10_spread) + '\n');

        // All that needs room comes before the first file is replaced. Finishing the page does both.
        final_->sync();
        spread_->sync();
        if (proof_) proof_->sync();
        page_->set_caption(caption(asked_, !radii.empty()));
        page_->finish();
        // Even after a crash, the proof of an earlier run must not pass for that of this one.
        std::filesystem::remove(asked_.out / "proof.csv");
        final_->finish();
        spread_->commit();
        if (proof_) proof_->commit();
    }

private:
    template <class T>
    void write_proof(const std::vector<state<T>>& last, const std::vector<T>& radii) {
        proof_->write("member,radius\n");
        for (std::size_t i = 0; i < last.size(); ++i) {
            furiko::any_bits largest = 0;
            for (std::size_t c = 0; !radii.empty() && c < last[i].size(); ++c)
                largest = fmax(largest, examples::radius_of_text(furiko::core::real(last[i][c]),
                                                                 furiko::core::real(radii[i])));
            proof_->write(std::to_string(i) + ',' + (radii.empty() ? "" : examples::radius_text(largest)) +
                          '\n');
        }
    }

    const job& asked_;
    std::optional<furiko::html_player<sketch>> page_;
    std::optional<furiko::csv_writer<>> final_;
    std::optional<furiko::detail::atomic_file> spread_, proof_;
};

} // namespace googol
