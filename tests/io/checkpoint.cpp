#include "support/catch.hpp"
#include "support/scratch_folder.hpp"
#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/io/checkpoint_format.hpp>
#include <furiko/methods/taylor.hpp>

#include <furiko/io/checkpoint.hpp>
#include <furiko/io/csv.hpp>
#include <furiko/io/stop_signals.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/run/ensemble.hpp>

#include <sys/resource.h>

#include <barrier>
#include <thread>

namespace checkpoint_test {

using namespace furiko::literals;
using furiko::any_bits;
using furiko::outcome;
using pair = std::array<any_bits, 2>;
using options = furiko::run_options<pair>;
using table = furiko::csv_writer<>;
constexpr int bits = 128;

/// x'' = -x + x^3 / 10, which blows up from beyond x = sqrt(10).
struct spring {
    furiko::exact stiffness = 1;
    auto operator()(const auto& s, const auto& /*t*/) const {
        return std::array{s[1], s[0] * s[0] * s[0] / 10 - stiffness * s[0]};
    }
};

/// The last of five members blows up on the way.
const std::vector<pair> starts{{1, 0}, {2, 0}, {0, 1}, {-1, 1}, {4, 0}};
const furiko::rk4 steps{0.02_exact};

options swings() { return {.until = 3.01_exact, .every = 0.07_exact, .threads = 1}; }

/// The spring bounces off a wall, and passes a mark.
options bounces() {
    return {.until = 6,
            .every = 0.3_exact,
            .events = {{.when = [](const auto& s, const auto&) { return s[0]; },
                        .direction = furiko::crossing::down,
                        .change = [](pair& s, const any_bits&) { s[1] = -s[1] * 3 / 4; }},
                       {.when = [](const auto& s, const auto&) { return 2 * s[0] - 1; }}}};
}

furiko::ensemble_result<pair> run_ensemble(const options& given, table& rows, const spring& model = {}) {
    return integrate_ensemble(model, steps, starts, given, rows);
}
furiko::result<pair> run_taylor(const options& given, table& rows) {
    return integrate(spring{}, furiko::taylor{}, starts[0], given, rows);
}

std::string told(const furiko::trajectory<pair>& one) {
    std::string text = furiko::detail::encode(one.time, one.state[0], one.state[1], one.steps);
    for (const auto& hit : one.events) text += furiko::detail::encode(hit.index, hit.time, hit.state[1]);
    return text + to_string(one.outcome);
}
std::string told(const furiko::ensemble_result<pair>& all) {
    std::string text;
    for (const auto& member : all.members) text += told(member);
    for (const auto& sample : all.spread)
        text += furiko::detail::encode(sample.time, any_bits(sample.log10_spread));
    return text;
}

/// Runs once unbroken, and once with a stop after every window, so at the very start and the very end too.
void check_resuming(const options& given, const auto& run, int fewest_stops) {
    const support::scratch_folder folder;
    table whole(folder / "whole.csv");
    const std::string expected = told(run(given, whole));

    options broken = given;
    broken.checkpoint = furiko::checkpoint_file(folder / "saved");
    broken.cancelled = [] { return true; };
    int stops = 0;
    for (int ends = 0; ends < 2;) {
        table rows(folder / "broken.csv");
        broken.threads = 1 + stops % 3;
        const auto result = run(broken, rows);
        if (result.outcome == outcome::cancelled) {
            REQUIRE(++stops < 1000);
            REQUIRE_FALSE(exists(folder / "broken.csv"));
        } else {
            ++ends;
            CHECK(told(result) == expected);
            CHECK(support::read_file(folder / "broken.csv") == support::read_file(folder / "whole.csv"));
        }
    }
    CHECK(stops >= fewest_stops);
    CHECK(folder.files().size() == 3);
}

/// Leaves a checkpoint from part of the way. The rows go nowhere.
void stop_early(options given, const std::filesystem::path& path, int windows, const auto& run) {
    given.checkpoint = furiko::checkpoint_file(path);
    given.cancelled = [] { return true; };
    std::ostringstream text;
    table rows(text);
    for (int i = 0; i < windows; ++i) REQUIRE(run(given, rows).outcome == outcome::cancelled);
}

const auto ensemble = [](const options& given, table& rows) { return run_ensemble(given, rows); };

std::string refusal(const options& given, const spring& model = {}) {
    std::ostringstream text;
    table rows(text);
    try {
        (void)run_ensemble(given, rows, model);
    } catch (const std::exception& error) {
        CHECK(text.str().empty());
        return error.what();
    }
    return "not refused";
}

/// Runs job(cluster) on several threads that stand in for processes.
void on_cluster(std::size_t size, const std::function<void(const furiko::cluster&)>& job) {
    std::vector<std::string> board(size);
    std::barrier meeting(static_cast<std::ptrdiff_t>(size));
    std::vector<std::thread> processes;
    for (std::size_t rank = 0; rank < size; ++rank)
        processes.emplace_back([&, rank] {
            const furiko::precision_scope precision(bits);
            job({rank, size, [&](std::string message, bool to_all) {
                     board[rank] = std::move(message);
                     meeting.arrive_and_wait();
                     auto all = to_all || rank == 0 ? board : std::vector<std::string>{};
                     meeting.arrive_and_wait();
                     return all;
                 }});
        });
    for (std::thread& each : processes) each.join();
}

void check_says(const std::string& said, const std::string& part) {
    CAPTURE(said, part);
    CHECK(said.find(part) != std::string::npos);
}

TEST_CASE("a run that stops and resumes again and again ends with the bytes of an unbroken one") {
    const furiko::precision_scope precision(bits);
    SECTION("a fixed-step ensemble in which a member fails") { check_resuming(swings(), ensemble, 15); }
    SECTION("backward, on the plain path") {
        check_resuming({.from = 1, .until = -1, .every = 0.5_exact, .path = furiko::path::plain}, ensemble,
                       10);
    }
    SECTION("a run of no length") { check_resuming({.until = 0}, ensemble, 0); }
    SECTION("taylor with events") { check_resuming(bounces(), run_taylor, 15); }
    SECTION("taylor, showing every step") {
        options given = bounces();
        given.every.reset();
        check_resuming(given, run_taylor, 5);
    }
    SECTION("a taylor ensemble with a singularity") {
        const auto run = [](const options& given, table& rows) {
            return integrate_ensemble(spring{}, furiko::taylor{}, starts, given, rows);
        };
        check_resuming(swings(), run, 10);
    }
    SECTION("a single run, showing every step") {
        const auto run = [](const options& given, table& rows) {
            return integrate(spring{}, steps, starts[0], given, rows);
        };
        check_resuming({.until = 1.01_exact}, run, 5);
    }
}

TEST_CASE("a run resumes from every checkpoint that it saved on the way, the first and the last too") {
    const furiko::precision_scope precision(bits);
    std::vector<std::string> saves;
    std::optional<std::string> stored;
    options given = swings();
    given.checkpoint = {.every_seconds = 0,
                        .load = [&] { return stored; },
                        .save = [&](std::string_view bytes) { saves.emplace_back(bytes); }};
    const support::scratch_folder folder;
    const auto run = [&] {
        table rows(folder / "rows.csv");
        const std::string result = told(run_ensemble(given, rows));
        return result + support::read_file(folder / "rows.csv");
    };
    const std::string expected = run();
    REQUIRE(saves.size() >= 3);
    for (const std::string& each : std::vector(saves)) {
        stored = each;
        CHECK(run() == expected);
    }
}

TEST_CASE("a checkpoint resumes on any number of processes, of which only the first needs it") {
    const furiko::precision_scope precision(bits);
    const support::scratch_folder folder;
    table whole(folder / "whole.csv");
    const std::string expected = told(run_ensemble(swings(), whole));

    std::string result;
    for (std::size_t turn = 0; result.empty(); ++turn) {
        REQUIRE(turn < 100);
        const std::size_t size = 1 + (2 * turn + 1) % 7; // up to more processes than members
        on_cluster(size, [&](const furiko::cluster& processes) {
            std::ostringstream unused;
            options given = swings();
            given.cluster = processes;
            if (processes.rank == 0) given.checkpoint = furiko::checkpoint_file(folder / "saved");
            if (processes.rank == size - 1) given.cancelled = [] { return true; };
            table rows = processes.rank == 0 ? table(folder / "shared.csv") : table(unused);
            const auto all = run_ensemble(given, rows);
            if (processes.rank == 0 && all.outcome != outcome::cancelled) result = told(all);
        });
    }
    CHECK(result == expected);
    CHECK(support::read_file(folder / "shared.csv") == support::read_file(folder / "whole.csv"));
}

TEST_CASE("processes that were given different runs all refuse") {
    std::atomic<int> refusals = 0;
    on_cluster(2, [&](const furiko::cluster& processes) {
        std::ostringstream text;
        table rows(text);
        try {
            (void)run_ensemble({.until = 1 + processes.rank, .cluster = processes}, rows);
        } catch (const std::invalid_argument&) {
            ++refusals;
        }
    });
    CHECK(refusals == 2);
}

TEST_CASE("a checkpoint that is unsound is refused with the reason, and left as it is") {
    const furiko::precision_scope precision(bits);
    const support::scratch_folder folder;
    stop_early(swings(), folder / "saved", 2, ensemble);
    const std::string good = support::read_file(folder / "saved");
    options given = swings();
    given.checkpoint = furiko::checkpoint_file(folder / "saved");
    const auto refusal_of = [&](const std::string& bytes) {
        std::ofstream(folder / "saved", std::ios::binary) << bytes;
        std::string reason = refusal(given);
        CHECK(folder.files() == std::map<std::string, std::string>{{"saved", bytes}});
        return reason;
    };
    check_says(refusal_of(""), "saved\": it is empty");
    check_says(refusal_of("t,x\n0,1\n"), "not a furiko checkpoint");
    check_says(refusal_of("furiko checkpoint 3 in a layout of its own"), "version 3");
    check_says(refusal_of(good + '\n'), "damaged");
    check_says(refusal_of(furiko::detail::checkpoint_header("1 2 3") + "1 2 3"), "damaged");
    for (std::size_t at = 1; at < good.size(); at += at < 40 ? 1 : 37) {
        check_says(refusal_of(good.substr(0, at)), "cut short");
        std::string changed = good;
        changed[at] ^= 1;
        check_says(refusal_of(changed), "cannot resume");
    }
}

TEST_CASE("a checkpoint of other settings is refused, naming the first that differs") {
    const furiko::precision_scope precision(bits);
    const support::scratch_folder folder;
    stop_early(swings(), folder / "saved", 2, ensemble);
    const auto before = folder.files();
    options given = swings();
    given.checkpoint = furiko::checkpoint_file(folder / "saved");
    SECTION("the end") {
        given.until = 4;
        check_says(refusal(given), R"(it has "until = 3.01", this run has "until = 4")");
    }
    SECTION("the precision") {
        const furiko::precision_scope more(bits + 1);
        check_says(refusal(given), "bits = 129");
    }
    SECTION("a constant inside the model") { check_says(refusal(given, {1.001_exact}), "model = "); }
    SECTION("the label") {
        given.checkpoint = furiko::checkpoint_file(folder / "saved", {.label = "seed 7"});
        check_says(refusal(given), "seed 7");
    }
    SECTION("the observers") {
        CHECK_THROWS_AS(integrate_ensemble(spring{}, steps, starts, given), std::runtime_error);
    }
    CHECK(folder.files() == before);
}

TEST_CASE("a place that cannot hold a checkpoint is refused before any work") {
    const support::scratch_folder folder;
    std::ofstream(folder / "file") << "x";
    options given = swings();
    given.checkpoint = furiko::checkpoint_file(folder / ".");
    check_says(refusal(given), "not a regular file");
    given.checkpoint = furiko::checkpoint_file(folder / "file/saved");
    check_says(refusal(given), "Not a directory");
    CHECK_THROWS_AS(furiko::checkpoint_file(""), std::invalid_argument);
}

TEST_CASE("two runs cannot share a checkpoint, but one may follow the other") {
    const furiko::precision_scope precision(bits);
    const support::scratch_folder folder;
    options first = swings();
    options second = swings();
    first.checkpoint = furiko::checkpoint_file(folder / "saved");
    second.checkpoint = furiko::checkpoint_file(folder / "./saved");
    std::string meanwhile;
    first.cancelled = [&] {
        meanwhile = refusal(second);
        return true;
    };
    CHECK(refusal(first) == "not refused");
    check_says(meanwhile, "another run is using it");
    CHECK(refusal(second) == "not refused");
}

TEST_CASE("a full disk leaves the last good checkpoint") {
    const furiko::precision_scope precision(bits);
    const support::scratch_folder folder;
    stop_early(swings(), folder / "saved", 2, ensemble);
    const auto before = folder.files();

    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{100, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    std::string cause;
    try {
        furiko::checkpoint_file(folder / "saved").save(std::string(1000, 'x'));
    } catch (const std::system_error& error) {
        cause = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    check_says(cause, "saved");
    CHECK(folder.files() == before);
}

TEST_CASE("a Taylor run that starts late resumes to the same bits") {
    const furiko::precision_scope precision(bits);
    options late = bounces();
    late.from = 1e50_exact / 3;
    late.until = late.from + 6;
    check_resuming(late, run_taylor, 3);
}

// The samples were written by the first release, and must never be rewritten. A later engine may round
// differently, so they are held to 30 of their 38 digits.
TEST_CASE("files of format version 1 resume") {
    const furiko::precision_scope precision(bits);
    const support::scratch_folder folder;
    const auto resuming = [&](options given, const std::string& name) {
        copy(std::filesystem::path(__FILE__).parent_path() / "checkpoint_samples" / name, folder / name);
        given.checkpoint = furiko::checkpoint_file(folder / name);
        return given;
    };
    const auto check_same = [](const furiko::trajectory<pair>& a, const furiko::trajectory<pair>& b) {
        CHECK(a.outcome == b.outcome);
        CHECK(abs(a.time - b.time) < 1e-30_exact);
        for (std::size_t i = 0; i < 2 && a; ++i) CHECK(abs(a.state[i] - b.state[i]) < 1e-30_exact);
        REQUIRE(a.events.size() == b.events.size());
        for (std::size_t i = 0; i < a.events.size(); ++i) {
            CHECK(a.events[i].index == b.events[i].index);
            CHECK(abs(a.events[i].time - b.events[i].time) < 1e-30_exact);
        }
    };
    std::ostringstream all_text, later_text;
    table all_rows(all_text), later_rows(later_text);
    SECTION("a fixed-step ensemble") {
        const auto whole = run_ensemble(swings(), all_rows);
        const auto resumed = run_ensemble(resuming(swings(), "ensemble_v1"), later_rows);
        CHECK(whole.failed == std::vector<std::size_t>{4});
        CHECK(resumed.spread.size() == whole.spread.size());
        for (std::size_t i = 0; i < starts.size(); ++i) check_same(resumed.members[i], whole.members[i]);
    }
    SECTION("taylor with events") {
        const auto whole = run_taylor(bounces(), all_rows);
        CHECK(whole.events.size() >= 4);
        check_same(run_taylor(resuming(bounces(), "taylor_v1"), later_rows), whole);
    }
    CHECK(later_text.str().size() < all_text.str().size() * 3 / 4);
}

TEST_CASE("Ctrl-C and SIGTERM become a request to stop, for as long as the object lives") {
    for (const int number : {SIGINT, SIGTERM}) {
        const auto usual = std::signal(number, SIG_IGN);
        {
            const furiko::stop_signals signals;
            CHECK_FALSE(signals());
            std::raise(number);
            CHECK(signals());
        }
        CHECK(std::signal(number, usual) == SIG_IGN);
    }
}

} // namespace checkpoint_test
