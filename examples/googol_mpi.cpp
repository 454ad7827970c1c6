// The googol run, with its members shared among the processes of mpirun.

#include "googol/command.hpp"

#include <furiko/interop/mpi.hpp>

#include <iostream>
#include <sstream>

int main(int argc, char** argv) {
    furiko::mpi_session mpi;
    examples::program app("googol_mpi", "The googol run on several processes: start it with mpirun");
    googol::job asked{.cluster = mpi.cluster()};
    googol::add_flags(app, asked);

    // The first process writes the files and speaks for all.
    const std::filesystem::path* out = &asked.out;
    std::string unused;
    if (mpi.rank() == 0) {
        out = &app.out();
    } else {
        app.text("--out", "DIR", unused, "");
        auto* unheard = new std::stringbuf; // the streams use it until the process ends
        std::cout.rdbuf(unheard);
        std::cerr.rdbuf(unheard);
    }

    return app.run(argc, argv, [&] {
        asked.out = *out;
        mpi.run([&] { googol::carry_out(app, asked); });
    });
}
