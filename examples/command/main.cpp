// The command furiko: one model, and a subcommand for each thing that is to be known of it.
#include "model_flags.hpp"
#include <boost/algorithm/string/predicate.hpp>
#include <iostream>

namespace {

struct subcommand {
    std::string name, summary;
    command::job (*prepare)(examples::program&);
};

void print_usage(std::ostream& out, const std::vector<subcommand>& all) {
    out << "Integrates physical systems at any precision, and tells the error.\n"
           "Usage: furiko SUBCOMMAND MODEL [OPTIONS]\n\nSubcommands:\n";
    for (const subcommand& each : all)
        out << "  " << each.name << std::string(13 - each.name.size(), ' ') << each.summary << '\n';
    out << "\nfuriko SUBCOMMAND --help lists its flags and the built-in models, and furiko --version prints "
           "the version.\n"
           "For example: furiko simulate --equations \"x'=y; y'=-sin(x); init x=1\" --t-end 10 --every 1\n";
}

} // namespace

int main(int argc, char** argv) {
    const std::vector<subcommand> all{
        {"simulate", "Integrates a model, and prints CSV with the error of each row", command::simulate},
        {"lyapunov", "Prints a model's Lyapunov exponents, and draws how they converge", command::lyapunov},
        {"poincare", "Prints and draws where a model's trajectory crosses a plane", command::poincare},
        {"orbit", "Prints and draws periodic orbits, from a guess or by a search", command::orbit},
        {"equilibrium", "Prints equilibria, follows them through bifurcations, and draws the diagram",
         command::equilibrium},
        {"sweep", "Prints and draws what a model settles to, along a parameter", command::sweep},
        {"survey", "Maps exponents, periods or basins over starts or parameters", command::survey}};
    std::vector<std::string> words(argv + 1, argv + argc), names;
    if (std::find(words.begin(), words.end(), "--version") != words.end() ||
        words == std::vector<std::string>{"-V"} || words == std::vector<std::string>{"version"})
        return (std::cout << "furiko " FURIKO_VERSION << std::endl) ? 0 : 1;
    if (words.empty()) return print_usage(std::cerr, all), 2;

    const bool wants_help = words[0] == "--help" || words[0] == "-h" || words[0] == "help";
    if (wants_help && words.size() == 1) return print_usage(std::cout, all), std::cout.flush() ? 0 : 1;
    if (wants_help) words = {words[1], "--help"};
    for (const subcommand& each : all) {
        names.push_back(each.name);
        if (!boost::iequals(words[0], each.name)) continue;
        std::vector<char*> rest;
        rest.reserve(words.size());
        for (std::string& word : words) rest.push_back(word.data());
        examples::program app("furiko " + each.name, each.summary);
        return app.run(static_cast<int>(rest.size()), rest.data(), [job = each.prepare(app)] {
            try {
                job();
            } catch (const std::invalid_argument& error) {
                throw std::invalid_argument(command::in_flags(error.what()));
            }
        });
    }
    const std::string near = examples::suggestion(words[0], names);
    std::cerr << "furiko: " << examples::quoted(words[0]) << " is no subcommand"
              << (near.empty() ? "; one must come first, as in furiko simulate MODEL" : near)
              << " (see --help)\n";
    return 2;
}
