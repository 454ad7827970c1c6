#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/io/csv.hpp>
#include <furiko/numbers/parse.hpp>

#include <iomanip>
#include <locale>
#include <sstream>

namespace csv_tests {

using pair = std::array<double, 2>;

TEST_CASE("CSV rows hold the time, the state and the further columns") {
    std::ostringstream out;
    furiko::csv_writer csv(
        out, {"q", "v"},
        furiko::csv_column{"energy", [](const pair& x) { return x[0] * x[0] + x[1] * x[1]; }},
        furiko::csv_column{"late", [](const pair&, double t) { return t > 0; }});
    csv(pair{3, 4}, 0.0);
    csv(pair{-0.5, 1e-300}, 0.1);
    csv.finish();
    CHECK(out.str() == "t,q,v,energy,late\n0,3,4,25,0\n0.1,-0.5,1e-300,0.25,1\n");
}

TEST_CASE("an ensemble's CSV file has a member column, and appears at the end") {
    const support::scratch_folder folder;
    furiko::csv_writer csv(folder / "all.csv");
    csv(std::vector<pair>{{1, 2}, {3, 4}}, 0.5);
    CHECK_FALSE(std::filesystem::exists(folder / "all.csv"));
    csv.finish();
    CHECK(support::read_file(folder / "all.csv") == "member,t,x0,x1\n0,0.5,1,2\n1,0.5,3,4\n");
}

TEST_CASE("a CSV name that begins like a formula stays text") {
    std::ostringstream out;
    furiko::csv_writer(out, {"=1+1", "@a,b"})(pair{1, 2}, 0.0);
    CHECK(out.str() == "t,'=1+1,\"'@a,b\"\n0,1,2\n");
}

TEST_CASE("CSV names are quoted, and the stream's locale and format are ignored") {
    struct german : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    std::ostringstream out;
    out.imbue(std::locale(std::locale::classic(), new german));
    out << std::setw(80) << std::setprecision(2);
    furiko::csv_writer(out, {"a,b", "5\" rod"})(pair{1234.5678, 2}, 1000.0);
    CHECK(out.str() == "t,\"a,b\",\"5\"\" rod\"\n1000,1234.5678,2\n");
}

TEST_CASE("CSV numbers read back exactly at 512 bits") {
    using real = furiko::bin_bits<512>;
    const real third = real(1) / 3;
    std::ostringstream out;
    furiko::csv_writer{out}(std::vector<real>{third}, real(2));
    const std::string text = out.str();
    REQUIRE_THAT(text, StartsWith("t,x0\n2,0." + std::string(150, '3')));
    CHECK(furiko::parse<real>(text.substr(text.rfind(',') + 1)) == third);
}

TEST_CASE("wrong CSV names and a broken stream are errors") {
    std::ostringstream out;
    CHECK_THROWS_WITH(furiko::csv_writer(out, {"a"})(pair{}, 0.0),
                      ContainsSubstring("1 column names for a state of 2"));
    CHECK(out.str().empty());
    std::ofstream full("/dev/full");
    furiko::csv_writer csv(full);
    csv(pair{}, 0.0);
    CHECK_THROWS_WITH(csv.finish(), ContainsSubstring("No space left"));
}

TEST_CASE("a resumed CSV stream does not repeat its header") {
    std::ostringstream out;
    furiko::csv_writer first(out);
    furiko::csv_writer second(out);
    first(pair{1, 2}, 0.0);
    CHECK_THROWS_WITH(second.restore("12 34"), ContainsSubstring("cannot resume"));
    second.restore(first.save());
    second(pair{3, 4}, 1.0);
    CHECK(out.str() == "t,x0,x1\n0,1,2\n1,3,4\n");
}

} // namespace csv_tests
