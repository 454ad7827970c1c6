// The Lyapunov spectrum of a model, with a picture of how it converges.
#include "support/plot.hpp"
#include "watch.hpp"

#include <iostream>

namespace command {
namespace {

void draw_exponents(const std::vector<furiko::lyapunov_sample<core::real>>& history, const std::string& model,
                    const std::filesystem::path& path) {
    const std::size_t count = history[0].exponents.size();
    examples::plot figure(1400, 650);
    for (const auto& sample : history)
        for (std::size_t i = 0; i < count; ++i)
            figure.add("e" + std::to_string(i), sample.time, sample.exponents[i]);
    figure.save(path, "model = " + examples::plot::quote(model) + "; count = " + std::to_string(count) + R"(
        set multiplot layout 1,2 title 'Lyapunov exponents of '.model noenhanced font ',17'
        set xlabel 't'; set ylabel 'mean rate of growth so far'; set xtics font ',11'
        set title 'The spectrum'; set key outside right center; set offsets 0, 0, graph 0.05, graph 0.05
        plot for [i=0:count-1] '$e'.i with lines title (i < 20 ? 'λ_{'.i.'}' : '')
        set title 'The largest'; unset key; unset ylabel
        plot $e0 with lines
        unset multiplot)");
    std::cerr << "wrote " << path.string() << '\n';
}

} // namespace

job lyapunov(examples::program& app) {
    struct request {
        model_flags flags;
        span_flags span;
        watch watching;
        picture_flags picture;
        std::size_t count = 0;
    };
    const std::shared_ptr<request> asked(new request{model_flags(app),
                                                     span_flags(app, "once the exponents have settled"),
                                                     watch(app), picture_flags(app)});
    app.count("--count", asked->count, 1, 1'000'000, "How many exponents, from the largest down [all]");

    return [asked] {
        const core::model model = asked->flags.read();
        auto options = asked->span.options<core::lyapunov_options>(model);
        options.settle = !asked->span.until;
        if (options.settle) options.until.reset();
        options.count = asked->count == 0 ? model.names().size() : asked->count;
        const auto found =
            core::lyapunov_spectrum(model, asked->flags.start(model), asked->watching.on(options));
        asked->watching.clear();
        // What has been measured until Ctrl-C is still an estimate, but not what precedes a blow-up.
        const bool was_halted =
            found.outcome == furiko::outcome::cancelled || found.outcome == furiko::outcome::step_limit;
        if (!was_halted || found.exponents.empty()) require_end(found);

        std::cout << "index,exponent,uncertainty\n";
        for (std::size_t i = 0; i < found.exponents.size(); ++i)
            std::cout << i << ',' << found.exponents[i] << ',' << furiko::to_string(found.uncertainties[i])
                      << '\n';
        if (found.kaplan_yorke_dimension)
            std::cerr << "Kaplan-Yorke dimension " << furiko::to_string(*found.kaplan_yorke_dimension, 4)
                      << '\n';
        if (found.is_settled)
            std::cerr << (*found.is_settled ? "the exponents have settled by t = "
                                            : "note: the exponents have not settled by t = ")
                      << to_string(found.time, 6)
                      << (*found.is_settled ? "; they are those of the second half of the run\n"
                                            : "; give a later --t-end and a --transient\n");
        if (!found.history.empty())
            draw_exponents(found.history, asked->flags.title(), asked->picture.path("lyapunov"));
        require_end(found);
    };
}

} // namespace command
