#pragma once

#include <furiko/detail/checkpoints/identity.hpp>
#include <furiko/detail/checkpoints/older_formats.hpp>
#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/loop/job.hpp>
#include <furiko/numbers/print.hpp>
#include <string>
#include <vector>

// What a checkpoint records of a run's settings, so that no other run resumes from it.
namespace furiko::detail {

/// A run knows a model that it records by the hash of that recording, and any other by its rates at some
/// points.
class model_settings {
public:
    [[gnu::cold]] model_settings(model_identity model, std::vector<any_bits> start, timeline line)
        : model_(std::move(model)), start_(std::move(start)), line_(std::move(line)) {
        start_.resize(model_.size); // tangents may follow
    }

    [[gnu::cold]] setting model() const {
        const model_parts& parts = *model_.model;
        const tape written = model_.written ? model_.written()
                             : parts.record ? parts.record({model_.size, {}, fidelity::verbatim()})
                                            : failed_tape("none");
        const std::string text =
            written.failure.empty() ? model_line(written) : std::string(probes_mark) + encode(probes());
        return {text, [*this](const std::string& stored) {
                    if (stored.starts_with(probes_mark)) return has_rates(stored.substr(probes_mark.size()));
                    return is_older_model_line(stored, model_, [&](bool away) {
                        return rates_at(away, line_.from + exact(away ? 1 : 0) / 7);
                    });
                }};
    }

private:
    static constexpr std::string_view probes_mark = "model = rates ";
    static constexpr int probed_times = 65;
    static constexpr std::size_t sums = 8;

    /// Empty if the model throws, as it may where it is not defined.
    [[gnu::cold]] std::vector<any_bits> rates_at(bool away, const exact& time) const {
        std::vector<exact> shift(start_.size());
        for (std::size_t i = 0; away && i < shift.size(); ++i) shift[i] = exact(1) / (17 + i % 64);
        try {
            return model_.rates_at(start_, shift, time);
        } catch (const std::exception&) {
            return {};
        }
    }

    /// At the start and at a point nearby in turn, at times all along the run. The rates of a large state are
    /// added up in groups, so that the checkpoint stays small.
    [[gnu::cold]] std::vector<any_bits> probes() const {
        const std::size_t groups = std::min(sums, start_.size());
        std::vector<any_bits> all(probed_times * groups);
        for (int k = 0; k < probed_times; ++k) {
            const exact time = line_.time_at(line_.span() * k / (probed_times - 1));
            const std::vector<any_bits> rates = rates_at(k % 2 == 1, time);
            const bits_scope scope(model_.bits + 32);
            for (std::size_t i = 0; i < rates.size(); ++i)
                all[static_cast<std::size_t>(k) * groups + i % groups] +=
                    abs(rates[i]) + rates[i] / 2; // never cancels
        }
        return all;
    }

    /// Compilers may round a model differently, so 16 units in the last place of a group's largest value are
    /// let pass.
    [[gnu::cold]] bool has_rates(const std::string& text) const {
        std::vector<any_bits> stored;
        decode(text, stored);
        const std::vector<any_bits> own = probes();
        const std::size_t groups = own.size() / probed_times;
        std::vector<any_bits> largest(groups);
        for (std::size_t i = 0; i < own.size(); ++i) largest[i % groups] = fmax(largest[i % groups], own[i]);
        if (stored.size() != own.size()) return false;
        for (std::size_t i = 0; i < own.size(); ++i)
            if (isnan(own[i]) != isnan(stored[i]) ||
                abs(own[i] - stored[i]) > ldexp(largest[i % groups], 4 - model_.bits))
                return false;
        return true;
    }

    model_identity model_;
    std::vector<any_bits> start_;
    timeline line_;
};

/// Adds those that are particular to a kind of run.
[[gnu::cold]] inline void add_own_settings(std::vector<setting>& settings, const run_job& job) {
    checksum times;
    for (const exact& each : job.times) times.add(to_string(each));
    for (const std::string& each : job.settings)
        settings.push_back({each == "times" ? "times = " + times.text() : each});
    if (job.max_steps) settings.push_back({"max_steps = " + std::to_string(*job.max_steps)});
}

/// Events are known by the hashes of their recordings.
inline setting events_setting(const model_identity& model) {
    const std::vector<recorded_event> written = model.events(fidelity::verbatim());
    checksum all;
    for (const recorded_event& each : written)
        all.add(each.when.hash(), each.reset ? whole_reset(each, model.size).hash() : 0, each.direction,
                each.stop, each.record, each.changes_state());
    return {"events = " + std::to_string(written.size()) + ", as written, " + all.text(),
            [model](const std::string& stored) { return is_older_events_line(stored, model.events({})); }};
}

/// Adds the settings that every kind of run has. `lists_no_events` is for runs that have always said so.
[[gnu::cold]] inline void add_problem(std::vector<setting>& settings, const model_identity& model,
                                      const std::vector<member>& members, const timeline& line,
                                      const std::optional<exact>& every, bool lists_no_events) {
    checksum starts;
    for (const member& m : members) {
        starts.add(m.state);
        for (const exact& value : m.parameters) starts.add(to_string(value));
    }
    settings.insert(settings.end(), {{"bits = " + std::to_string(line.bits)},
                                     {"from = " + to_string(line.from)},
                                     {"until = " + to_string(line.until)},
                                     {"every = " + (every ? to_string(*every) : "step")},
                                     {"members = " + std::to_string(members.size())},
                                     {"start = " + starts.text()}});
    const parameter_set<any_bits>& parameters = model.model->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        settings.push_back({parameters.name(i) + " = " + to_string(parameters.exact_value(i))});
    settings.push_back(model_settings(model, members[0].state, line).model());
    if (model.events && (lists_no_events || model.has_events)) settings.push_back(events_setting(model));
}

} // namespace furiko::detail
