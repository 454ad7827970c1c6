#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/detail/checkpoints/settings.hpp>
#include <furiko/detail/loop/run_loop.hpp>
#include <furiko/detail/loop/stopwatch.hpp>
#include <furiko/run/checkpoint.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace furiko::detail {

/// Saves a run's progress together with its settings, and gives it back only to a run with the same.
class checkpointer {
public:
    /// The settings are asked for only if there is a checkpoint.
    [[gnu::cold]] checkpointer(const checkpoint* store, const std::function<std::vector<setting>()>& settings)
        : store_(store) {
        if (!store_) return;
        require(store_->load && store_->save, "a checkpoint needs both load and save");
        require(store_->every_seconds >= 0, "the time between checkpoints must not be negative");
        // The label comes first, since the caller's words explain a difference best.
        for (std::string_view rest = store_->label; !rest.empty();) {
            const std::string_view line = rest.substr(0, rest.find('\n'));
            settings_.push_back({std::string("label ").append(line)});
            rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        }
        for (setting& each : settings()) settings_.push_back(std::move(each));
    }

    bool is_active() const { return store_ != nullptr; }

    double interval() const { return store_ ? std::max(store_->every_seconds, 0.01) : HUGE_VAL; }

    /// Takes the run to where it was saved, if it was. Only the first process needs the checkpoint.
    progress_saver attach(schedule& segments, const processes& all) {
        if (!all.any(all.leads() && is_active())) return {};
        const auto saves = [this, &segments, &all](bool is_forced) {
            if (!all.any(is_forced || (all.leads() && since_saved_.seconds() >= store_->every_seconds)))
                return;
            const std::string progress = segments.save();
            if (all.leads()) save(progress);
        };
        // An unwritable place shows before the work, not after.
        if (!resume(all, [&](std::string_view saved) { segments.restore(saved); })) saves(true);
        return saves;
    }

private:
    /// Calls restore(progress) if there is saved progress.
    [[gnu::cold]] bool resume(const processes& workers,
                              const std::function<void(std::string_view)>& restore) {

        std::optional<std::string> saved;
        if (store_ && workers.leads()) {
            if (store_->claim) claim_ = store_->claim();
            saved = store_->load();
        }
        try {
            std::string progress = saved ? '+' + progress_in(*saved) : "";
            saved.reset();
            progress = std::move(workers.gather(std::move(progress), true)[0]);
            if (!progress.empty()) restore(std::string_view(progress).substr(1));
            return !progress.empty();
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception& error) {
            if (!store_ || !workers.leads()) throw;
            throw std::runtime_error("cannot resume from " + store_->name + ": " + error.what());
        }
    }

    [[gnu::cold]] void save(const std::string& progress) {
        std::vector<std::string> lines;
        for (const setting& each : settings_) lines.push_back(each.text);
        store_->save(encode(lines, progress));
        since_saved_ = {};
    }

    [[gnu::cold]] std::string progress_in(std::string_view saved) const {
        std::vector<std::string> settings;
        std::string progress;
        decode(saved, settings, progress);
        const auto [its, own] =
            std::mismatch(settings.begin(), settings.end(), settings_.begin(), settings_.end(),
                          [](const std::string& stored, const setting& each) {
                              return stored == each.text || (each.accepts && each.accepts(stored));
                          });
        if (its != settings.end() || own != settings_.end())
            throw std::runtime_error("it is of a run with other settings: it has " +
                                     (its == settings.end() ? "no more" : in_quotes(*its)) +
                                     ", this run has " +
                                     (own == settings_.end() ? "no more" : in_quotes(own->text)));
        return progress;
    }

    const checkpoint* store_;
    std::shared_ptr<void> claim_;
    std::vector<setting> settings_;
    stopwatch since_saved_;
};

} // namespace furiko::detail
