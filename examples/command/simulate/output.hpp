#pragma once

#include "pictures.hpp"
#include "pilot.hpp"
#include "support/radius.hpp"

#include <iostream>

namespace command::simulation {

/// The rows and the pictures of a run. A row has the state, then the further columns, and last its error if
/// that is known.
class output {
public:
    output(request& asked, const core::model& model, const core::start& start)
        : asked_(asked), model_(model) {
        if (asked.error_name().empty())
            plain_.emplace(std::cout, row_names(model));
        else
            with_error_.emplace(
                std::cout, row_names(model),
                furiko::csv_column<error_column>{asked.error_name(), [this](const auto&) { return error_; }});
        if (!asked.wants_picture()) return;
        drawn_.emplace(asked, model, start);
        if (!asked.every && asked.times.empty() && asked.span() > 0) sampling_ = sampling_for(asked, model);
    }
    output(const output&) = delete;
    output& operator=(const output&) = delete;

    template <class Options>
    Options options() {
        Options made{.from = asked_.t_start, .until = *asked_.t_end};
        made.times.assign(asked_.times.begin(), asked_.times.end());
        if (made.times.empty() && (asked_.every || asked_.span() > 0))
            made.every = asked_.every.value_or(drawn_ ? asked_.span() / (sampling::rows * sampling_.per_row)
                                                      : asked_.span());
        if constexpr (requires { made.columns; }) made.columns = model_.columns();
        made.threads = asked_.threads;
        if constexpr (requires { made.checkpoint; }) made.checkpoint = asked_.saving.checkpoint();
        return asked_.watching.on(made);
    }

    /// If the rows have an error, the further columns follow the state in `x` and in `errors`.
    void operator()(const core::state& x, const core::real& t, const core::state& errors) {
        if (drawn_) {
            std::vector<double> state = in_double(x);
            state.resize(model_.size());
            (*drawn_)(state, t.as<double>());
        }
        unprinted_.reset();
        if (samples_++ % sampling_.per_row == 0)
            print(x, t, errors);
        else
            unprinted_ = sample{x, t, errors};
    }

    void show_loss(const core::real& time) {
        if (drawn_) drawn_->set_lost_at(time.as<double>());
    }

    /// Throws if the run did not reach its end.
    void end(furiko::outcome outcome, const std::string& time, const std::string& cause,
             const std::string& remark = "") {
        asked_.watching.clear();
        if (unprinted_) print(unprinted_->x, unprinted_->t, unprinted_->errors);
        if (!remark.empty()) std::cerr << "note: " << remark << '\n';
        finish_pictures(outcome);
        if (sampling_.is_too_sparse && outcome == furiko::outcome::finished)
            std::cerr << "note: " << too_sparse << "; shorten the run, or give --every\n";
        if (outcome == furiko::outcome::stopped)
            std::cerr << "note: an event ended the run at t = " << time << '\n';
        else if (outcome != furiko::outcome::finished)
            throw std::runtime_error("stopped at t = " + time + ": " + cause +
                                     (outcome == furiko::outcome::cancelled && !asked_.saving.file.empty()
                                          ? "; the same command resumes from " + asked_.saving.file
                                          : ""));
    }

private:
    using error_column = std::function<std::string(const core::state&)>;
    struct sample {
        core::state x;
        core::real t;
        core::state errors;
    };

    static constexpr const char* too_sparse = "the samples are too far apart to follow all of the motion";

    void print(const core::state& x, const core::real& t, const core::state& errors) {
        asked_.watching.clear_for_row();
        core::state row = printed_part(model_, x);
        if (with_error_) {
            error_ = errors.empty() ? "" : largest(row, printed_part(model_, errors));
            return (*with_error_)(row, t);
        }
        for (const core::real& each : model_.columns(x, t)) {
            row.push_back(each);
            if (isfinite(each) || !asked_.flags.built_in) continue;
            finish_pictures(furiko::outcome::not_finite); // they show how it came to that
            throw std::runtime_error("stopped at t = " + to_string(t, 12) +
                                     ": the state has grown until its energy is not finite");
        }
        (*plain_)(row, t);
    }

    /// A column that is undefined shows that by itself.
    static std::string largest(const core::state& row, const core::state& errors) {
        furiko::any_bits most = 0;
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (!isfinite(row[i])) continue;
            if (!isfinite(errors[i])) return "inf";
            most = fmax(most, examples::radius_of_text(row[i], errors[i]));
        }
        return examples::radius_text(most);
    }

    void finish_pictures(furiko::outcome outcome) {
        if (!drawn_) return;
        if (outcome == furiko::outcome::finished || outcome == furiko::outcome::stopped)
            drawn_->finish(outcome, sampling_.is_too_sparse ? too_sparse : "");
        else
            drawn_->finish(outcome, "the run failed: " + furiko::to_string(outcome));
    }

    request& asked_;
    const core::model& model_;
    std::optional<furiko::csv_writer<>> plain_;
    std::optional<furiko::csv_writer<error_column>> with_error_;
    std::string error_;
    std::optional<pictures> drawn_;
    sampling sampling_;
    std::uint64_t samples_ = 0;
    std::optional<sample> unprinted_; ///< kept because the last sample is always a row
};

} // namespace command::simulation
