// Finds a model's periodic orbits, proves them, follows one through its bifurcations, and draws them.
#include "orbit_pictures.hpp"
#include "support/radius.hpp"
#include "watch.hpp"
#include <iostream>
#include <sstream>

namespace command {
namespace {

class orbit_job {
public:
    explicit orbit_job(examples::program& app) : app_(app), flags_(app), watching_(app) {
        app.text("--period", "X", period_text_,
                 "With --state, a guess; it may be a formula of the parameters, such as 2*pi/w");
        app.texts("--fixed", "LIST", fixed_,
                  "The components that keep the values of the guess, by name or from 0");
        app.list("--turns", turns_, "The whole turns of each component in one period");
        app.toggle("--prove", prove_, "Prove that each orbit exists within a radius, and its multipliers");
        app.text("--follow", "NAME=END", follow_, "Follow the orbit while this parameter goes to its end");
        app.count("--doublings", doublings_, 0, 10,
                  "For --follow: go over to the doubled orbit this many times");
        app.count("--loops", loops_, 1, 1000, "For a search: the most loops of an orbit");
        app.number("--max-period", max_period_, "For a search: the longest period");
        app.count("--steps", steps_, 100, 1'000'000'000,
                  "For a search: the steps of the trajectory that it looks through");
    }

    void run(const std::filesystem::path& picture) {
        if (!app_.has("--follow")) app_.refuse({"--doublings"}, "is for --follow");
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
        if (app_.has("--follow"))
            follow(start, has_guess);
        else
            has_guess ? refine(start) : search(start);

        watching_.clear();
        if (!points_.empty()) {
            print();
            if (followed_.empty())
                draw_orbits(model, model.names(), model.defaults().from, points_, flags_.title(), picture);
            else
                draw_branch(model, model.names()[0], followed_, model.defaults().from, points_,
                            flags_.title(), picture);
            std::cerr << "wrote " << picture.string() << '\n';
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

    template <class Result>
    void note_failure(const Result& found) {
        failure_ = found || !found.reason.empty() ? found.reason : to_string(found.outcome);
    }

    void search(const core::start& start) {
        auto found = short_orbits(start, loops_, prove_);
        if (prove_ && found && !found.are_distinct)
            std::cerr << "note: it is not proved that these orbits all differ\n";
        for (auto& each : found.orbits) points_.push_back({std::move(each), furiko::orbit_kind::orbit, {}});
        note_failure(found);
    }

    /// Without a guess it follows the shortest orbit that a search finds.
    void follow(core::start guess, bool has_guess) {
        const furiko::exact end = examples::with_flag("--follow", [&] {
            const std::size_t equals = follow_.find('=');
            require(equals != std::string::npos, "it takes NAME=END");
            followed_ = model_->parameter_name(follow_.substr(0, equals));
            return core::evaluate(follow_.substr(equals + 1), app_.formula_bits());
        });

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
        auto branch = core::follow_periodic_orbit(
            *model_, guess, first, {.parameter = followed_, .until = end, .doublings = doublings_});
        if (!branch.points[0]) throw std::runtime_error("no orbit was found: " + branch.reason);
        points_ = std::move(branch.points);
        note_failure(branch);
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

    void print() {
        std::cout << "kind,parameter,period";
        for (const std::string& name : model_->names()) std::cout << ',' << name;
        std::cout << ",multiplier,radius,multiplier_radius,stability\n";
        for (const core::branch_point& each : points_) {
            std::cout << to_string(each.kind) << ',' << (followed_.empty() ? "" : to_string(each.parameter))
                      << ',' << each.period;
            const core::real proved = each.radius.value_or(core::real());
            furiko::any_bits radius = examples::radius_of_text(each.period, proved);
            for (const core::real& x : printed_part(*model_, each.state)) {
                std::cout << ',' << x;
                radius = fmax(radius, examples::radius_of_text(x, proved));
            }
            std::cout << ',' << largest_multiplier(each) << ','
                      << (each.radius ? examples::radius_text(radius) : "") << ',' << multiplier_radius(each)
                      << ','
                      << (!each.is_stable   ? ""
                          : *each.is_stable ? "stable"
                                            : "unstable")
                      << '\n';
            const bool lacks_proof = prove_ && !each.radius && each.kind == furiko::orbit_kind::orbit;
            if (lacks_proof && failure_.empty())
                failure_ = "for the period " + to_string(each.period, 10) + ' ' + each.reason;
            else if (each.is_far || (each.radius && !each.reason.empty()))
                std::cerr << "note: " << each.reason << '\n';
        }
        std::cout.flush();
    }

    examples::program& app_;
    model_flags flags_;
    watch watching_;
    std::string period_text_, follow_, fixed_;
    std::vector<furiko::exact> turns_;
    std::optional<furiko::exact> max_period_;
    int loops_ = 6, doublings_ = 0;
    std::uint64_t steps_ = 200'000;
    bool prove_ = false;

    std::optional<core::model> model_;
    std::optional<furiko::exact> period_, drive_;
    std::string followed_; ///< the name of the parameter
    std::vector<core::branch_point> points_;
    std::string failure_;
};

} // namespace

job orbit(examples::program& app) {
    const auto asked = std::make_shared<orbit_job>(app);
    return [asked, &out = app.out()] { asked->run(out / "orbit.png"); };
}

} // namespace command
