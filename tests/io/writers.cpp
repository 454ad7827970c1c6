// What the writers have in common: resuming, and refusing misuse. VTK's reader and Chromium check their
// contents, in tests/programs/.
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

#include <furiko/io/csv.hpp>
#include <furiko/io/html_player.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/io/vtk.hpp>

#include <random>

namespace writer_tests {

using state = std::vector<double>;

/// A rod from the origin to each height in the state.
struct sticks {
    static furiko::geometry geometry(const state& x) {
        furiko::geometry shape;
        for (const double z : x) shape.rods.push_back({{0, 0, 0}, {1, 0, z}});
        return shape;
    }
};

constexpr int samples = 4;

void feed(auto& writer, int from, int to) {
    for (int n = from; n < to; ++n) writer(std::vector<state>{{std::sin(n)}, {std::cos(n)}}, n / 8.0);
}

/// Step `samples` is finish(). A copy of the folder while the writer lives is what a kill would leave.
void check_resuming(const auto& make_writer) {
    const support::scratch_folder unbroken;
    auto writer = make_writer(unbroken);
    std::vector<std::string> saves{writer.save()};
    std::vector<std::map<std::string, std::string>> left_by_kill{unbroken.files()};
    for (int step = 0; step <= samples; ++step) {
        step < samples ? feed(writer, step, step + 1) : writer.finish();
        saves.push_back(writer.save());
        left_by_kill.push_back(unbroken.files());
    }

    for (std::size_t saved = 0; saved < saves.size(); ++saved)
        for (std::size_t killed = saved; killed < saves.size(); ++killed) {
            CAPTURE(saved, killed);
            const support::scratch_folder folder;
            for (const auto& [name, bytes] : left_by_kill[killed])
                std::ofstream(folder / name) << bytes << (name.ends_with(".partial") ? "half a wri" : "");
            auto resumed = make_writer(folder);
            CHECK_THROWS_WITH(resumed.restore("7 7 7 7"), ContainsSubstring("cannot resume"));
            resumed.restore(saves[saved]);
            feed(resumed, static_cast<int>(saved), samples);
            resumed.finish();
            resumed.finish();
            CHECK(folder.files() == unbroken.files());
        }
}

TEST_CASE("a writer resumed from any checkpoint after any kill writes the same bytes") {
    check_resuming([](const auto& folder) { return furiko::csv_writer(folder / "a.csv"); });
    check_resuming([](const auto& folder) { return furiko::vtk_writer(sticks{}, folder / "a.pvd"); });
    check_resuming([](const auto& folder) { return furiko::html_player(sticks{}, folder / "a.html"); });
    check_resuming([](const auto& folder) {
        return furiko::html_player(furiko::parse_ode("x'=-x"), folder / "a.html");
    });
}

TEST_CASE("a text model's film from an earlier release goes on as a figure") {
    using namespace std::string_literals;
    // The format; 1 member with 1 bob; 1 sample and a stride of 1; a spacing of 2; a frame at x = 6.
    const std::string frame = std::string(16, '\0') + "\x0c\x05\x01";
    const std::string saved = "\1\1\0\1\0\1\1"s + std::string(8, '\x80') + "\x40\x13" + frame;
    const support::scratch_folder folder;
    furiko::html_player player(furiko::parse_ode("x'=-x"), folder / "a.html");
    player.restore(saved);
    player(state{4}, 1.0);
    CHECK_THAT(player.save(), ContainsSubstring(frame));
    player.finish();
    CHECK_THAT(folder.files().at("a.html"),
               ContainsSubstring(R"("bobs":1,"carts":0,"components":0,"samples":2,)"));
}

TEST_CASE("a VTK series with a changed or missing frame is not resumed") {
    const support::scratch_folder folder;
    furiko::vtk_writer writer(sticks{}, folder / "a.pvd");
    feed(writer, 0, 3);
    const std::string saved = writer.save();
    std::ofstream(folder / "a_000001.vtp") << "other";
    CHECK_THROWS_WITH(writer.restore(saved), ContainsSubstring("not those"));
    std::filesystem::remove(folder / "a_000001.vtp");
    CHECK_THROWS_WITH(writer.restore(saved), ContainsSubstring("a_000001.vtp"));
}

TEST_CASE("the player's film stays in its budget, and thins the same way when resumed") {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> height(-1e6, 1e6);
    const auto add = [&](furiko::detail::film& film, int n) {
        random.seed(static_cast<unsigned>(n));
        film.add(n, 0, 100,
                 [&](std::size_t m) { return sticks::geometry({n == 0 && m == 0 ? 0 : height(random)}); });
    };
    furiko::detail::film unbroken;
    furiko::detail::film resumed;
    for (int n = 0; n < 26'000; ++n) {
        add(unbroken, n);
        add(resumed, n);
        if (n % 3001 != 0) continue;
        const std::string saved = resumed.save();
        CHECK(saved.size() < 7'001'000);
        CHECK_THROWS(furiko::detail::film::restored(saved.substr(0, saved.size() - 1)));
        resumed = furiko::detail::film::restored(saved);
    }
    CHECK_THAT(unbroken.json().substr(0, 200), ContainsSubstring("\"stride\":4,"));
    CHECK((unbroken.save() == resumed.save()));
}

TEST_CASE("the writers of pictures say what they expected") {
    const support::scratch_folder folder;
    const auto vtk = [&](const char* name, const furiko::vtk_options& options) {
        furiko::vtk_writer(sticks{}, folder / name, options)(state{1}, 0.0);
    };
    CHECK_THROWS_WITH(vtk("a.vtk", {}), ContainsSubstring(".pvd"));
    CHECK_THROWS_WITH(vtk("a.pvd", {.values = {1, 2}}), ContainsSubstring("2 values for 1 members"));
    CHECK_THROWS_WITH(vtk("a.pvd", {.value_name = "member"}), ContainsSubstring("a name other than"));

    CHECK_THROWS_WITH(furiko::html_player(sticks{}, folder / "a.html", {.caption = std::string(20'001, 'x')}),
                      ContainsSubstring("20000 bytes"));
    {
        furiko::html_player player(sticks{}, folder / "a.html");
        CHECK_THROWS_WITH(player(state{}, 0.0), ContainsSubstring("nothing to draw"));
        CHECK_THROWS_WITH(player(state(50'001), 0.0), ContainsSubstring("at most 100000"));
        player(state{1}, 0.0);
        CHECK_THROWS_WITH(player(state{1, 2}, 1.0), ContainsSubstring("same rods"));
        CHECK_THROWS_WITH(feed(player, 0, 1), ContainsSubstring("same members"));
    }
    CHECK(folder.files().empty());
}

} // namespace writer_tests
