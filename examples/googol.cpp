// 100 triple pendulums start 1e-100 apart, swing as one, and then burst apart.

#include "googol/command.hpp"

int main(int argc, char** argv) {
    examples::program app("googol",
                          "Integrates triple pendulums that start almost alike, and films the burst");
    googol::job asked;
    googol::add_flags(app, asked);
    const std::filesystem::path& out = app.out();

    return app.run(argc, argv, [&] {
        asked.out = out;
        googol::carry_out(app, asked);
    });
}
