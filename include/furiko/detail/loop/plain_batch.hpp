#pragma once

#include <furiko/detail/loop/fixed_steps.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/timeline.hpp>
#include <furiko/detail/tape/remarks.hpp>
#include <optional>
#include <span>
#include <utility>

namespace furiko::detail {

/// The model with these parameters, of which the named ones have other values.
template <has_parameters Model, number T>
auto with_values(const Model& model, parameter_set<T> parameters, const std::vector<std::string>& names,
                 const std::vector<exact>& values) {
    for (std::size_t k = 0; k < names.size(); ++k) parameters.set(names[k], values[k]);
    return model.rebuild(parameters);
}

/// One member at a time, stepped in the caller's scalar.
template <class State, class Model, class Method>
class plain_batch {
public:
    using number = value_t<State>;

    /// `varied` names the parameters that the members carry.
    plain_batch(const time_grid& steps, const Model& model, const Method& method,
                const std::vector<any_bits>& start, std::vector<std::string> varied)
        : model_(model), method_(method), varied_(std::move(varied)),
          steps_(std::in_place, held_model<State>(model), method, cast_state<State>(start),
                 rounded(steps.line().from), rounded(steps.line().direction() * steps.spacing())) {}

    static constexpr std::size_t width() { return 1; }
    static number rounded(const exact& x) { return x.as<number>(); }
    number time(std::uint64_t n) const { return steps_->time(n); }

    void load(std::size_t /*lane*/, const member& source) {
        steps_->state = cast_state<State>(source.state);
        if constexpr (has_parameters<Model>)
            if (!varied_.empty())
                steps_.emplace(callable<State>(with_values(model_, parameter_set<number>(model_.parameters()),
                                                           varied_, source.parameters)),
                               method_, State(steps_->state), number(steps_->origin), number(steps_->dt));
    }
    void set_step(const exact& h) { steps_->h = rounded(h); }

    /// Returns a bit for each lane that failed.
    std::uint64_t try_step(std::uint64_t n) {
        if constexpr (!returns_rates<held, State>)
            if (!std::exchange(has_stepped_, true)) [[unlikely]] {
                const unwritten_watch watch(unwritten_);
                return try_step(n);
            }
        return steps_->try_step(n);
    }
    outcome failure() const { return steps_->failure(); }
    void commit() { steps_->commit(); }

    std::span<const number> current(std::size_t /*lane*/) const { return view(steps_->state); }
    std::span<const number> tried(std::size_t /*lane*/) const { return view(steps_->tried); }

    void report(execution& how) const {
        if (const std::string remark = steps_->remark(); !remark.empty()) how.reason += "; " + remark;
        if constexpr (!returns_rates<held, State>) {
            model_remarks remarks;
            for (const std::size_t rate : unwritten_) remarks.note_unwritten(rate);
            how = remarks.added_to(how, 0);
        }
    }

private:
    using held = decltype(held_model<State>(std::declval<const Model&>()));

    const Model& model_;
    const Method& method_;
    std::vector<std::string> varied_;
    std::optional<plain_steps<State, held, Method>> steps_;
    bool has_stepped_ = false;
    std::vector<std::size_t> unwritten_;
};

} // namespace furiko::detail
