#pragma once

#include <furiko/basics/model.hpp>
#include <furiko/basics/outcome.hpp>
#include <furiko/basics/spread.hpp>
#include <furiko/detail/io/atomic_file.hpp>
#include <furiko/detail/io/player/components.hpp>
#include <furiko/detail/io/player/film.hpp>
#include <furiko/detail/io/player/motion.hpp>
#include <furiko/detail/io/player/page.hpp>
#include <furiko/numbers/print.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace furiko {

/// The plain text of the page: at most 20 000 bytes each.
struct html_options {
    std::string title = "Pendulum";
    std::string caption{};
};

/// An observer that makes one self-contained web page, always under 10 MB, which plays the run. For a
/// model from text it plots the components, and for an ensemble also the spread. Where samples or members
/// must be left out to fit, or the samples are too far apart to follow the motion, the page says so.
template <class Model>
class html_player {
public:
    /// The file appears at finish().
    html_player(Model model, const std::filesystem::path& path, html_options options = {})
        : model_(std::move(model)), names_(detail::component_names(model_)),
          options_(checked(std::move(options))), path_(path), file_(path) {}

    template <start_state State, scalar T>
        requires has_geometry<Model, State>
    void operator()(const State& x, const T& t) { add(t, 0, 1, &x); }

    template <start_state State, scalar T>
        requires has_geometry<Model, State> && state_vector<State>
    void operator()(const std::vector<State>& members, const T& t) {
        add(t, log10_spread(members), members.size(), members.data());
    }

    /// For a caption that depends on how the run went.
    void set_caption(std::string caption) { options_ = checked({options_.title, std::move(caption)}); }

    /// Has the page say why the run ended early. A page that is already finished is written again.
    void set_outcome(outcome how) {
        if (std::exchange(outcome_, how) != how && std::exchange(finished_, false)) finish();
    }

    /// Has the page show from when on no digit is left. `solve` calls this before it finishes the page.
    void set_lost_at(double time) { lost_at_ = time; }

    /// Writes the page. A run calls this at its end.
    void finish() {
        if (finished_) return;
        const detail::default_float_mode mode;
        if (!file_) file_.emplace(path_);
        detail::atomic_file file = std::move(*file_);
        file_.reset();
        file.write(
            detail::player_page(options_.title, options_.caption, outcome_, lost_at_, names_, film_.json()));
        file.commit();
        finished_ = true;
    }

    /// What a checkpoint keeps of this writer: the frames so far, up to 7 MB.
    std::string save() const { return film_.save(); }

    /// Goes back to a save().
    void restore(std::string_view saved) {
        film_ = detail::film::restored(saved);
        outcome_ = outcome::finished;
        lost_at_.reset();
        finished_ = false;
    }

private:
    static html_options checked(html_options options) {
        detail::require(options.title.size() <= 20'000 && options.caption.size() <= 20'000,
                        "the HTML player's title and caption are limited to 20000 bytes each");
        return options;
    }

    template <class T, class State>
    void add(const T& t, double spread, std::size_t count, const State* members) {
        if (finished_)
            throw std::logic_error("cannot write \"" + path_.string() + "\": it is already finished");
        const detail::default_float_mode mode;
        const auto time = scalar_cast<double>(t);
        if constexpr (detail::may_lack_figure<Model>)
            if (!names_.empty() && !film_.has_shapes())
                return detail::film_components(film_, model_, names_.size(), std::span(members, count), time,
                                               spread);
        const auto shape_of = [&](std::size_t m) -> geometry { return model_.geometry(members[m]); };
        std::optional<double> speed;
        if (count > 0)
            speed = detail::posture_speed<Model, detail::state_t<State>>(
                model_, members[0], scalar_cast<detail::scalar_t<State>>(t));
        film_.add(time, spread, count, shape_of, speed);
    }

    Model model_;
    std::vector<std::string> names_;
    html_options options_;
    std::filesystem::path path_;
    std::optional<detail::atomic_file> file_; // claimed at once, so that a bad path fails before any work
    detail::film film_;
    outcome outcome_ = outcome::finished;
    std::optional<double> lost_at_;
    bool finished_ = false;
};

} // namespace furiko
