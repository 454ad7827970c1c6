#pragma once

#include <chrono>
#include <cmath>
#include <furiko/run/crew.hpp>
#include <furiko/run/snapshot.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko::detail {

class stopwatch {
public:
    double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Saves a run's progress together with its settings, and gives it back only to a run with the same.
class keeper {
public:
    /// The settings are lines such as "until = 400".
    keeper(const std::optional<checkpoint>& store, const std::function<std::vector<std::string>()>& settings)
        : store_(store) {
        if (!store_) return;
        require(store_->load && store_->save, "a checkpoint needs both load and save");
        require(store_->every_seconds >= 0, "the time between checkpoints must not be negative");
        settings_ = settings();
        settings_.push_back("label = " + store_->label);
    }

    bool is_active() const { return store_.has_value(); }
    bool is_due() const { return store_ && since_saved_.seconds() >= store_->every_seconds; }
    double interval() const { return store_ ? std::max(store_->every_seconds, 0.01) : HUGE_VAL; }

    /// Calls restore(progress) if there is saved progress. Only the first process reads it.
    bool resume(const crew& workers, const std::function<void(std::string_view)>& restore) const {
        if (!store_) return false;
        const std::optional<std::string> own = workers.leads() ? store_->load() : std::nullopt;
        const std::string text = std::move(workers.gather(own ? '+' + *own : "", true)[0]);
        if (text.empty()) return false;
        try {
            std::vector<std::string> settings;
            std::string progress;
            decode(std::string_view(text).substr(1), settings, progress);
            for (std::size_t i = 0; i < settings_.size(); ++i)
                if (const std::string saved = i < settings.size() ? settings[i] : ""; saved != settings_[i])
                    throw std::runtime_error("it is of a run with other settings: it has " +
                                             in_quotes(saved) + ", this run has " + in_quotes(settings_[i]));
            restore(progress);
        } catch (const std::runtime_error& error) {
            throw std::runtime_error("cannot resume from " + store_->name + ": " + error.what());
        }
        return true;
    }

    void save(const std::string& progress) {
        store_->save(encode(settings_, progress));
        since_saved_ = {};
    }

private:
    const std::optional<checkpoint>& store_;
    std::vector<std::string> settings_;
    stopwatch since_saved_;
};

} // namespace furiko::detail
