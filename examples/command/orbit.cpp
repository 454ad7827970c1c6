// Finds a model's periodic orbits, proves them, follows one through its bifurcations, and draws them.
#include "orbit_pictures.hpp"

#include "watch.hpp"
#include <iostream>
#include <sstream>

namespace command {
namespace {

class orbit_job {
public:
    explicit orbit_job(examples::program& app) : app_(app), flags_(app), watching_(app), picture_(app) {
        app.text("--period", "X", period_text_,
                 "With --state, a guess; it may be a formula of the parameters, such as 2*pi/w");
        app.texts("--fixed", "LIST", fixed_,
                  "The components that keep the values of the guess, by name or from 0");
        app.list("--turns", turns_, "The whole turns of each component in one period");
        app.toggle("--prove", prove_, "Prove that each orbit exists within a radius, and its multipliers");
        app.text("--follow", "NAME=END", follow_, "Follow the orbit while this parameter goes to its end");
        app.count("--doublings", branch_.doublings, 0, 10,
                  "For --follow: go over to the doubled orbit this many times");
        app.count("--switches", branch_.switches, 0, 1000,
                  "For --follow: follow the crossing branch at this many branch points");
        app.count("--max-points", branch_.max_points, 2, 1'000'000,
                  "For --follow: the most points of each branch");
        app.text("--component", "NAME", component_, "For --follow: the one to draw, by name or from 0");
        app.count("--loops", loops_, 1, 1000, "For a search: the most loops of an orbit");
        app.number("--max-period", max_period_, "For a search: the longest period");
        app.count("--steps", steps_, 100, 1'000'000'000,
                  "For a search: the steps of the trajectory that it looks through");
    }

    void run() {
        if (!app_.has("--follow"))
            app_.refuse({"--doublings", "--switches", "--max-points", "--component"}, "is for --follow");
        const core::model& model = model_.emplace(flags_.read());
        // A drive's period is kept as it is given, so it needs the bits with which the orbit is computed.
        const int bits = std::min(flags_.bits + 128, furiko::max_bits);
        if (app_.has("--period"))
            period_ = examples::with_flag(
                "--period", [&] { return core::evaluate(period_text_, bits, model.parameters()); });
        const bool is_driven = model.system().depends_on_time();
        if (is_driven) drive_ = drive_period(model.system(), bits);
        if (!period_ && app_.has("--state")) period_ = drive_;

        const bool has_guess = period_ && (app_.has("--state") || !is_driven);
        if (has_guess)
            app_.refuse({"--loops", "--max-period", "--steps"}, "is for a search, and a guess needs none");
        else
            app_.refuse({"--fixed", "--turns"}, "needs a guess: give --state and --period");
        const core::start start = flags_.start(model);
        if (app_.has("--follow")) {
            follow(start, has_guess);
        } else {
            has_guess ? refine(start) : search(start);
            watching_.clear();
            for (const core::branch_point& each : points_) print(each);
            if (!points_.empty())
                draw_orbits(model, model.names(), model.defaults().from, points_, flags_.title(),
                            picture_.path("orbit"));
        }
        if (!failure_.empty()) throw std::runtime_error(failure_);
    }

private:
    core::orbit_options options(const furiko::exact& period) {
        core::orbit_options made{.from = model_->defaults().from, .period = period, .prove = prove_};
        std::istringstream fixed(fixed_);
        for (std::string each; std::getline(fixed, each, ',');)
            made.fixed.push_back(examples::with_flag("--fixed", [&] { return model_->component(each); }));
        for (const furiko::exact& each : turns_)
            made.turns.push_back(static_cast<int>(examples::with_flag("--turns", [&] {
                return examples::program::whole_number(to_string(each), -1'000'000, 1'000'000);
            })));
        require(made.turns.empty() || made.turns.size() == model_->names().size(),
                "--turns needs a number for each of the " + std::to_string(model_->names().size()) +
                    " components");
        if (!made.turns.empty()) made.turns.resize(model_->size());
        return watching_.on(made);
    }

    void refine(const core::start& guess) {
        auto found = core::find_periodic_orbit(*model_, guess, options(*period_));
        if (!found) throw std::runtime_error("no orbit was found: " + found.reason);
        points_.push_back({std::move(found), furiko::orbit_kind::orbit, {}});
    }

    core::orbit_search_result short_orbits(const core::start& start, int loops, bool prove) {
        return core::search_periodic_orbits(
            *model_, start,
            watching_.on<core::orbit_search_options>({.from = model_->defaults().from,
                                                      .loops = loops,
                                                      .max_period = max_period_,
                                                      .drive_period = period_,
                                                      .steps = steps_,
                                                      .prove = prove}));
    }

    void search(const core::start& start) {
        auto found = short_orbits(start, loops_, prove_);
        if (prove_ && found && !found.are_distinct)
            std::cerr << "note: it is not proved that these orbits all differ\n";
        for (auto& each : found.orbits) points_.push_back({std::move(each), furiko::orbit_kind::orbit, {}});
        failure_ = found || !found.reason.empty() ? found.reason : to_string(found.outcome);
    }

    /// Without a guess it follows the shortest orbit that a search finds.
    void follow(core::start guess, bool has_guess) {
        std::tie(branch_.parameter, branch_.until) = flags_.parameter_end("--follow", follow_, *model_);
        const std::size_t component =
            examples::with_flag("--component", [&] { return model_->component(component_); });

        core::orbit_options first = options(period_.value_or(1));
        if (!has_guess) {
            auto found = short_orbits(guess, 1, false);
            for (int loops = 2; !found && found.outcome != furiko::outcome::cancelled && loops <= loops_;
                 ++loops)
                found = short_orbits(guess, loops, false);
            if (!found) throw std::runtime_error("there is no orbit to follow: " + found.reason);
            const auto& shortest = found.orbits[0];
            guess = core::start::from_state(shortest.state, flags_.bits);
            first.period = shortest.period.exact_value();
            if (const auto drive = period_ ? period_ : drive_)
                first.period = *drive * std::lround((*first.period / *drive).as<double>());
            first.turns = shortest.turns;
        }
        const auto found = core::follow_periodic_orbit(*model_, guess, first, branch_,
                                                       [&](const core::branch_point& each) { print(each); });
        watching_.clear();
        if (!found.points[0]) throw std::runtime_error("no orbit was found: " + found.reason);

        std::vector<branch_panel> panels{
            {branch_.parameter, "least and largest " + model_->names()[component]}};
        for (const core::branch_point& each : found.points)
            panels[0].points.push_back(drawn(each, component));
        if (const auto periods = period_panel(found.points, branch_.parameter)) panels.push_back(*periods);
        draw_panels(panels, "Periodic orbits of " + flags_.title(), picture_.path("orbit"));
        conclude(found);
    }

    /// That of the largest modulus as it is printed. Each of its two parts may be off, and hypot by its last
    /// place.
    static std::string multiplier_radius(const core::orbit_result& orbit) {
        if (!orbit.multiplier_radius) return "";
        const core::real modulus = largest_multiplier(orbit);
        const furiko::precision_scope enough(64);
        const furiko::any_bits radius = 3 * orbit.multiplier_radius->as<furiko::any_bits>() +
                                        ldexp(modulus.as<furiko::any_bits>(), 2 - modulus.bits());
        return examples::radius_text(examples::radius_of_text(modulus, core::real(radius)));
    }

    void print(const core::branch_point& each) {
        watching_.clear_for_row();
        if (!std::exchange(has_header_, true))
            (row() << "kind"
                   << "parameter"
                   << "period" << model_->names() << "multiplier"
                   << "radius"
                   << "multiplier_radius"
                   << "stability" << range_names(*model_) << eigenvalue_names(model_->size()) << "branch")
                .print();
        core::state covered = printed_part(*model_, each.state);
        covered.insert(covered.begin(), each.period);
        (row() << to_string(each.kind) << (branch_.until ? to_string(each.parameter) : "") << covered
               << largest_multiplier(each) << radius_cell(covered, each.radius) << multiplier_radius(each)
               << stability_cell(each.is_stable) << range_of(*model_, each) << each.multipliers
               << (branch_.until ? std::to_string(each.branch) : ""))
            .print();
        const bool lacks_proof = prove_ && !each.radius && each.kind == furiko::orbit_kind::orbit;
        if (lacks_proof && failure_.empty())
            failure_ = "for the period " + to_string(each.period, 10) + ' ' + each.reason;
        else if (each.is_far || (each.radius && !each.reason.empty()))
            std::cerr << "note: " << each.reason << '\n';
    }

    examples::program& app_;
    model_flags flags_;
    watch watching_;
    picture_flags picture_;
    std::string period_text_, follow_, fixed_, component_ = "0";
    core::branch_options branch_{.switches = 8};
    std::vector<furiko::exact> turns_;
    std::optional<furiko::exact> max_period_;
    int loops_ = 6;
    std::uint64_t steps_ = 200'000;
    bool prove_ = false;

    std::optional<core::model> model_;
    std::optional<furiko::exact> period_, drive_;
    bool has_header_ = false;
    std::vector<core::branch_point> points_;
    std::string failure_;
};

} // namespace

job orbit(examples::program& app) {
    return [asked = std::make_shared<orbit_job>(app)] { asked->run(); };
}

} // namespace command
