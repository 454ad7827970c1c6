// Integrates your own equations or a built-in model, and prints CSV with the error of each row.
#include "simulate/runs.hpp"
#include <boost/algorithm/string/join.hpp>
#include <iostream>

namespace command {
namespace simulation {
namespace {

class simulate_job {
public:
    explicit simulate_job(examples::program& app) : app_(app), asked_(app) {
        std::vector<std::string> names{"gauss"};
        for (const core::catalogue_method& each : core::built_in_methods())
            names.insert(names.end() - 1, each.name);
        core::method_settings& settings = asked_.settings;
        app.choice("--method", method_, names,
                   "The method. Without it, the program chooses methods and bits, and finds the errors");
        app.number("--t-start", asked_.t_start, "The time of the start");
        app.number("--t-end", asked_.t_end,
                   "The time of the end; below --t-start, the run goes backward. A text has a default");
        app.number("--dt", settings.dt,
                   "The length of a fixed step, of rk4 unless --method names another [the text's, or 0.001; "
                   "for springs 0.0001]");
        app.number(
            "--every", asked_.every,
            "The time between rows, and between a picture's samples [start and end only; with a picture, "
            "500 rows, and as many samples as the motion needs]");
        app.list("--times", asked_.times,
                 "In place of --every, the times of the rows; the last is the default end");
        app.number(
            "--tolerance", settings.tolerance,
            "For taylor, dopri5 and radau: the relative error of a step. Without --method: the relative "
            "error that is good enough if the usual aim takes long");
        app.number("--absolute", settings.absolute,
                   "For dopri5 and radau: the absolute error that is allowed besides");
        app.number("--max-step", settings.max_step, "For taylor, dopri5 and radau: the longest step");
        app.count("--order", order_, 2, 8, "For verlet: 2, 4, 6 or 8");
        app.count("--stages", stages_, 1, 256,
                  "For gauss: half its order [2]. For radau [to suit the tolerance]");
        app.number("--beta", settings.beta, "For newmark [1/4]");
        app.number("--gamma", settings.gamma, "For newmark [1/2]");
        app.toggle("--project", settings.project,
                   "For free_pendulum: restore the rod's length after each step");
        app.count("--digits", asked_.flags.digits, 1, 19000,
                  "Use taylor, with this many right decimals; proved where that can be done");
        app.toggle("--enclose", asked_.enclose, "Use taylor with a proof, at --bits");
        app.number("--radius", asked_.radius,
                   "For --enclose: widen every component of the start by this much, both ways");
        app.count(
            "--threads", asked_.threads, 1, 4096,
            "Threads for Taylor's method from about 3000 bits on [every core that the process may use]");
        asked_.saving.add_flags(app);
        app.text("--vtk", "DIR", asked_.vtk, "Write MODEL.pvd, for ParaView, into this folder");
        app.text("--html", "FILE", asked_.html, "Write a web page that plays the run");
        app.text("--plot", "FILE", asked_.plot, "Write a PNG figure of the state over time");
    }

    void run() {
        const core::model model = asked_.flags.read(false);
        choose_times(model);
        choose_method(model);
        check_saving();
        const core::start start = asked_.flags.start(model);
        output out(asked_, model, start);
        (asked_.enclose         ? enclosed
         : asked_.wants_proof() ? to_digits
         : asked_.method        ? by_method
                                : solved)(asked_, model, start, out);
    }

private:
    void choose_times(const core::model& model) {
        if (app_.has("--every"))
            app_.refuse({"--times"}, "takes the place of --every, so give only one of them");
        require(!asked_.every || *asked_.every > 0, "--every must be positive, also for a run backward");
        if (!asked_.t_end && !asked_.times.empty()) asked_.t_end = asked_.times.back();
        if (asked_.flags.built_in && !asked_.t_end) throw examples::usage_error("--t-end is required");
        if (!app_.has("--t-start")) asked_.t_start = model.defaults().from;
        require(asked_.t_start == 0 || !model.defaults().has_start_event || app_.has("--state"),
                "the text's global 0 t makes a start for t = 0, so another --t-start needs --state");
        if (!asked_.t_end) asked_.t_end = end_after(model, asked_.t_start, 20); // as in XPPAUT
    }

    void choose_method(const core::model& model) {
        core::method_settings& settings = asked_.settings;
        require(asked_.flags.digits == 0 || !asked_.enclose, "give --digits or --enclose, but not both");
        if (!asked_.enclose) app_.refuse({"--radius"}, "is for --enclose");
        require(asked_.radius.value_or(0) >= 0, "--radius must not be negative");
        require(settings.dt.value_or(1) > 0, "--dt must be positive, also for a run backward");
        require(!settings.project || (asked_.flags.built_in && asked_.flags.title() == "free_pendulum"),
                "--project is for free_pendulum");
        if (app_.has("--order")) settings.order = order_;
        if (app_.has("--stages")) settings.stages = stages_;

        if (asked_.wants_proof()) {
            require(method_.empty() || method_ == "taylor", "--digits and --enclose are for --method taylor");
            app_.refuse({"--tolerance", "--max-step"},
                        "does not go with --digits and --enclose, which choose their own steps");
            drop_step("taylor");
            return refuse_settings_but({"dt"});
        }
        // A fixed step would pass over the events of a text.
        if (method_.empty() && (settings.dt || settings.project))
            method_ = model.has_events() ? "taylor" : "rk4";
        if (method_.empty()) return refuse_settings_but({"tolerance"});

        for (const core::catalogue_method& each : core::built_in_methods())
            if (each.name == (method_ == "gauss" ? "gauss_legendre" : method_)) asked_.method = each;
        std::vector<std::string> own = asked_.method->settings;
        if (std::find(own.begin(), own.end(), "dt") != own.end()) {
            const furiko::exact usual =
                furiko::exact(1) /
                (asked_.flags.built_in && asked_.flags.title() == "springs" ? 10'000 : 1000);
            settings.dt = settings.dt.value_or(abs(model.defaults().dt.value_or(usual)));
        } else {
            drop_step(method_);
            own.emplace_back("dt");
        }
        refuse_settings_but(own);
    }

    void check_saving() const {
        asked_.saving.check(app_);
        if (!asked_.method && !asked_.wants_proof())
            app_.refuse(
                {"--checkpoint"},
                "is for runs with --digits, --enclose or --method; the default run limits its own time");
        require(!asked_.saving.is_at(asked_.html) && !asked_.saving.is_at(asked_.plot),
                "--checkpoint must not be one of the result files");
    }

    /// Scripts give one --dt to every method, which the manual allows.
    void drop_step(const std::string& method) {
        if (std::exchange(asked_.settings.dt, {}))
            std::cerr << "note: " << method << " chooses its own steps, so --dt has no effect\n";
    }

    /// Each setting of a method has the flag of the same name.
    void refuse_settings_but(const std::vector<std::string>& allowed) const {
        std::map<std::string, std::vector<std::string>> owners;
        for (const core::catalogue_method& method : core::built_in_methods())
            for (const std::string& setting : method.settings) owners[setting].push_back(method.name);
        for (const std::string& setting : allowed) owners.erase(setting);
        for (const auto& [setting, methods] : owners)
            app_.refuse({"--" + boost::replace_all_copy(setting, "_", "-")},
                        "is for --method " + boost::join(methods, ", "));
    }

    examples::program& app_;
    request asked_;
    std::string method_;
    int order_ = 2, stages_ = 0;
};

} // namespace
} // namespace simulation

job simulate(examples::program& app) {
    return [asked = std::make_shared<simulation::simulate_job>(app)] { asked->run(); };
}

} // namespace command
