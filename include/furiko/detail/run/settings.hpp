#pragma once

#include <furiko/core/print.hpp>
#include <furiko/detail/run/identity.hpp>
#include <furiko/detail/run/snapshot.hpp>
#include <string>
#include <vector>

// What a checkpoint records of a run's settings, so that no other run resumes from it.
namespace furiko::detail {

/// A run knows a model that it records by the hash of that recording, and any other by its rates at some
/// points. Version 1.0 kept a checksum of the rates at two points, and that is still recognised.
class model_settings {
public:
    [[gnu::cold]] model_settings(model_identity model, std::vector<any_bits> start, timeline line)
        : model_(std::move(model)), start_(std::move(start)), line_(std::move(line)) {
        start_.resize(model_.size); // tangents may follow
    }

    [[gnu::cold]] setting model() const {
        const tape written = model_.recorded ? model_.recorded(fidelity::verbatim()) : failed_tape("none");
        const bool has_hash = written.failure.empty();
        const std::string text = has_hash ? hash_text(written) : std::string(probes_mark) + encode(probes());
        return {text, [*this](const std::string& stored) {
                    if (stored.starts_with(probes_mark)) return has_rates(stored.substr(probes_mark.size()));
                    if (model_.formerly_recorded && stored == hash_text(model_.formerly_recorded()))
                        return true;
                    return stored == "model = " + old_model_checksum();
                }};
    }

private:
    static constexpr std::string_view probes_mark = "model = rates ";
    static constexpr int probed_times = 65;
    static constexpr std::size_t sums = 8;

    static std::string hash_text(const tape& written) {
        return "model = hash " + std::to_string(written.hash());
    }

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

    [[gnu::cold]] std::string old_model_checksum() const {
        checksum all;
        for (const int away : {0, 1}) {
            const std::vector<any_bits> values = rates_at(away == 1, line_.from + exact(away) / 7);
            if (values.empty()) all.add(away);
            std::int64_t largest = -max_exponent;
            for (const any_bits& value : values)
                largest = std::max(largest, value == 0 ? largest : wide::top(value));
            for (const any_bits& value : values)
                all.add(wide::rounded_at(value, std::max(wide::top(value), largest - 8) -
                                                    std::min(30, model_.bits / 2)));
        }
        return all.text();
    }

    model_identity model_;
    std::vector<any_bits> start_;
    timeline line_;
};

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
    for (const std::string& each : model.parameters) settings.push_back({each});
    settings.push_back(model_settings(model, members[0].state, line).model());
    if (model.events && (lists_no_events || model.has_events)) settings.push_back(model.events());
}

} // namespace furiko::detail
