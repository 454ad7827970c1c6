// Echoes its flags, so that test_example_support.py can try what all examples share.
#include "support/plot.hpp"
#include "support/program.hpp"

#include <iostream>
#include <thread>

int main(int argc, char** argv) {
    examples::program app("flags_demo", "Echoes its flags");
    furiko::exact dt = furiko::parse("0.005");
    std::vector<furiko::exact> state{1, furiko::parse("8/3")};
    int members = 100;
    std::string method = "rk4";
    std::string script;
    bool slow = false;
    app.number("--dt", dt, "A number");
    app.list("--state", state, "A list");
    app.count("--members", members, 1, 1000, "A count");
    app.choice("--method", method, {"rk4", "taylor"}, "A choice");
    app.text("--plot", "TEXT", script, "A gnuplot script");
    app.toggle("--slow", slow, "Show progress");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        examples::progress_bar bar;
        for (int i = 0; slow && i <= 4; ++i) {
            bar(i / 4.0);
            std::this_thread::sleep_for(std::chrono::milliseconds(210));
        }
        if (!script.empty()) {
            std::cout << "drawing" << std::endl;
            examples::plot figure(320, 200);
            for (int i = 0; i < 10; ++i) figure.add("curve", i, std::log(i));
            figure.save(out / "plot.png", script);
        }
        std::cout << dt << ' ' << members << ' ' << method;
        for (const furiko::exact& x : state) std::cout << ' ' << x;
        std::cout << '\n';
    });
}
