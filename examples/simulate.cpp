// Integrates your own equations or a built-in model, and prints CSV with the error of each row.

#include "simulate/job.hpp"

namespace {

/// Without --method. A fixed step would pass over the events of a text.
std::string usual_method(const simulate::job& job) {
    if (job.wants_proof()) return "taylor";
    if (!job.dt && !job.method.project) return "solve";
    return job.model.text() != nullptr && job.model.text()->has_events() ? "taylor" : "rk4";
}

} // namespace

int main(int argc, char** argv) {
    examples::program app("simulate", "Integrates a model, and prints CSV with the error of each row");
    simulate::job job(app);
    simulate::method_flags& method = job.method;
    std::string& backend = job.backend;

    app.choice(
        "--method", method.kind,
        {"euler", "heun", "rk4", "verlet", "newmark", "gauss", "gauss_legendre", "taylor", "dopri5", "radau"},
        "The method. Without it, the program chooses methods and bits, and finds the errors");
    app.choice("--backend", backend, {"lanes", "cpp_bin_float", "gmp", "mpfr"},
               "The arithmetic of a --method, unless --bits is 53");
    app.number("--t-start", job.t_start, "The time of the start");
    app.number("--t-end", job.t_end,
               "The time of the end; below --t-start, the run goes backward. A text has a default");
    app.number("--dt", job.dt,
               "The length of a fixed step, of rk4 unless --method names another [the text's, or 0.001; for "
               "springs 0.0001]");
    app.number("--every", job.every,
               "The time between rows, and between a picture's samples [start and end only; with a picture, "
               "500 rows, and as many samples as the motion needs]");
    app.list("--times", job.times, "In place of --every, the times of the rows; the last is the default end")
        ->excludes("--every");
    app.number("--tolerance", method.tolerance,
               "For taylor, dopri5 and radau: the relative error of a step. Without --method: the relative "
               "error that is good enough if the usual aim takes long");
    app.number("--absolute", method.absolute,
               "For dopri5 and radau: the absolute error that is allowed besides");
    app.number("--max-step", method.max_step, "For taylor, dopri5 and radau: the longest step");
    app.count("--max-steps", job.max_steps, 1, 1'000'000'000'000'000, "Give up after this many steps");
    app.count("--order", method.order, 2, 8, "For verlet: 2, 4, 6 or 8");
    app.count("--stages", method.stages, 1, 256,
              "For gauss: half its order [2]. For radau [to suit the tolerance]");
    app.number("--beta", method.beta, "For newmark");
    app.number("--gamma", method.gamma, "For newmark");
    app.add_flag("--project", method.project, "For free_pendulum: restore the rod's length after each step");
    app.count("--digits", job.decimals, 1, 4900,
              "Use taylor, with this many right decimals; proved where that can be done");
    app.add_flag("--enclose", job.enclose, "Use taylor with a proof, at --bits");
    app.number("--radius", job.radius,
               "For --enclose: widen every component of the start by this much, both ways");
    app.add_option("--vtk", job.vtk, "Write MODEL.pvd, for ParaView, into this folder")->type_name("DIR");
    app.add_option("--html", job.html, "Write a web page that plays the run")->type_name("FILE");
    app.add_option("--plot", job.plot, "Write a PNG figure of the state over time")->type_name("FILE");

    return app.run(argc, argv, [&] {
        using examples::require;
        if (method.kind == "gauss_legendre") method.kind = "gauss";
        if (app.count("--equations") > 0) job.equations = app.get_option("--equations")->results().back();
        if (app.count("--method") == 0) method.kind = usual_method(job);
        if (!job.t_end && !job.times.empty()) job.t_end = job.times.back();
        if (job.model.text() == nullptr && !job.t_end) throw CLI::RequiredError("--t-end");
        if (app.count("--t-start") == 0) job.t_start = job.model.defaults().from;
        if (!job.t_end) job.t_end = job.model.end_after(job.t_start, 20); // as in XPPAUT
        if (const auto dt = job.model.defaults().dt; dt && !job.dt) job.dt = abs(*dt);
        require(!job.wants_proof() || method.kind == "taylor",
                "--digits and --enclose are for --method taylor");
        require(!job.wants_proof() || backend == "lanes", "--digits and --enclose are for --backend lanes");
        require(job.decimals == 0 || !job.enclose, "give --digits or --enclose, but not both");
        require(!job.radius || job.enclose, "--radius is for --enclose");
        require(!job.radius || *job.radius >= 0, "--radius must not be negative");
        for (const auto& [flag, owner] : {std::pair{"--order", "verlet"},

                                          {"--beta", "newmark"},
                                          {"--gamma", "newmark"}})
            require(app.count(flag) == 0 || method.kind == owner,
                    flag + std::string(" is for --method ") + owner);
        require(method.stages == 0 || method.kind == "gauss" || method.kind == "radau",
                "--stages is for --method gauss and radau");
        require(method.is_adaptive() ||
                    ((!method.tolerance || method.is_chosen_by_run()) && !method.max_step),
                "--tolerance and --max-step are for --method taylor, dopri5 and radau");
        require(method.is_dopri5_or_radau() || !method.absolute,
                "--absolute is for --method dopri5 and radau");
        require(!job.wants_proof() || (!method.tolerance && !method.max_step && job.max_steps == 0),
                "--digits and --enclose choose their own steps");
        require(!method.project || (job.model.name == "free_pendulum" && !method.is_adaptive()),
                "--project is for free_pendulum with a fixed-step method");
        require(!job.dt || *job.dt > 0, "--dt must be positive, also for a run backward");
        require(!job.every || *job.every > 0, "--every must be positive, also for a run backward");
        require(backend != "cpp_bin_float" || job.model.bits == 512,
                "--backend cpp_bin_float is compiled for --bits 512 only");

        if (job.enclose) return simulate::enclosed(job);
        if (job.decimals > 0) return simulate::to_digits(job);
        if (method.is_chosen_by_run()) {
            if (backend != "lanes") std::cerr << "note: give --method to use " + backend + '\n';
            return simulate::solved(job);
        }
        if (job.model.bits == 53) {
            if (backend != "lanes")
                std::cerr << "note: 53 bits are double; give --bits to use " + backend + '\n';
            return simulate::in_double(job);
        }
        if (backend == "lanes") return simulate::on_lanes(job);
        if (backend == "gmp") return simulate::in_gmp(job);
        if (backend == "mpfr") return simulate::in_mpfr(job);
        return simulate::in_cpp_bin_float(job);
    });
}
