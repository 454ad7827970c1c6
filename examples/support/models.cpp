#include "models.hpp"
#include "settings.hpp"

#include <furiko/detail/proof/formulas.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/rk4.hpp>

#include <boost/algorithm/string/join.hpp>

namespace examples {
namespace {

using wide = furiko::any_bits;
using names = std::vector<std::string>;
using numbers = std::vector<furiko::exact>;

/// x1, y1, x2, y2, ... for each group of letters in turn.
names numbered(std::size_t rods, const std::vector<names>& groups) {
    names all;
    for (const names& group : groups)
        for (std::size_t i = 1; i <= rods; ++i)
            for (const std::string& each : group) all.push_back(each + std::to_string(i));
    return all;
}

numbers raised(std::size_t rods) {
    numbers start(rods, furiko::exact(8) / 5);
    start.resize(2 * rods);
    return start;
}

template <class Chain>
problem chain(const settings& given) {
    typename Chain::settings s;
    given.read("l m g", s.l, s.m, s.g);
    const Chain model(s);
    return {model, numbered(model.rods(), {{"theta"}, {"omega"}}), raised(model.rods())};
}

std::string listed(const names& all) {
    std::string list;
    for (std::size_t i = 0; i < all.size() && i < 18; ++i) list += (i == 0 ? "" : ",") + all[i];
    return list + (all.size() > 18 ? ",..." : "");
}

void check_length(const numbers& given, const names& expected, const std::string& flag,
                  const std::string& model) {
    require(given.size() == expected.size(), flag + " has " + std::to_string(given.size()) +
                                                 " numbers, but " + std::to_string(expected.size()) +
                                                 " were expected for " + model + ": " + listed(expected));
}

void check_start(const furiko::free_pendulum<wide>& model, const numbers& x, bool is_on_rail) {
    require(x[8] == 0 && (!is_on_rail || x[7] == 0), "--state: the cart's velocity must lie along its track");
    require(x[0] != x[3] || x[1] != x[4] || x[2] != x[5],
            "--state: the bob must be a rod's length L from the cart, not on it");
    const auto [length, rate] = model.residual(furiko::exact_state<std::vector<wide>>(x));
    if (abs(length) + abs(rate) > 1e-4)
        std::cerr << "note: at the start the rod's length is off L by " << furiko::to_string(length, 3)
                  << " and changes at the rate " << furiko::to_string(rate, 3) << '\n';
}

} // namespace

furiko::ode_system problem::system() const {
    if (from_text() != nullptr) return *from_text();
    return std::visit([&](const auto& chosen) { return furiko::ode_system(chosen, names); }, model);
}

std::vector<std::string> problem::column_names() const {
    std::vector<std::string> all = names;
    if (from_text() != nullptr)
        all.insert(all.end(), from_text()->column_names().begin(), from_text()->column_names().end());
    return all;
}

std::function<std::vector<furiko::expression>(const std::vector<furiko::expression>&,
                                              const furiko::expression&)>
problem::further_columns() const {
    using furiko::expression;
    std::optional<furiko::free_pendulum<wide>> pendulum;
    if (const auto* found = std::get_if<furiko::free_pendulum<wide>>(&model)) pendulum = *found;
    return [recorded = system(), pendulum](const std::vector<expression>& x, const expression& t) {
        std::vector<expression> values = recorded.columns(x, t);
        if (recorded.has_energy()) values.push_back(recorded.energy(x, t));
        if (pendulum) {
            const auto own = furiko::model_cast<expression>(*pendulum);
            values.insert(values.end(), {own.tension(x, t), own.residual(x).length});
        }
        return values;
    };
}

furiko::detail::start_balls problem::errors_of_own_part() const {
    if (values.size() == names.size()) return {};
    const furiko::detail::start_balls own = from_text()->start<wide>(furiko::max_bits).errors();
    if (!own) return {};
    return [own, given = names.size()](int bits) {
        std::vector<furiko::detail::exact_ball> errors = own(bits);
        std::fill_n(errors.begin(), given, furiko::detail::exact_ball{});
        return errors;
    };
}

furiko::detail::start_balls problem::preloaded() const {
    // Only a proof asks, so a long chain is not recorded for other runs.
    return [springs = std::get<furiko::spring_chain<wide>>(model), rigid = values](int bits) {
        using namespace furiko::detail;
        return proof::balls_of_formulas(record([&](recording& session) {
            session.builder().keeps = fidelity::verbatim();
            return furiko::model_cast<furiko::expression>(springs).from_rigid(copy_state<expressions>(rigid));
        }))(bits);
    };
}

std::size_t problem::component(const std::string& flag, const std::string& given) const {
    const std::string_view wanted = furiko::detail::trimmed(given);
    for (std::size_t i = 0; i < names.size(); ++i)
        if (boost::iequals(names[i], wanted)) return i;
    const bool is_number = wanted.find_first_of("+-0123456789") == 0;
    const furiko::exact number = is_number ? furiko::parse(wanted) : -1;
    for (std::size_t i = 0; i < names.size(); ++i)
        if (number == i) return i;
    throw std::invalid_argument(flag + ": " + furiko::detail::in_quotes(given) + " is not one of " +
                                listed(names) + ", nor a whole number below " + std::to_string(names.size()) +
                                "; they count from 0");
}

std::string problem::parameter(const std::string& flag, const std::string& given) const {
    const std::vector<std::string> all = settings::names_of(parameters());
    return all[settings::place_of(flag, "the model", std::string(furiko::detail::trimmed(given)), all)];
}

/// The formula is read as the start of a text that has those parameters which it mentions.
furiko::exact formula_value(const std::string& flag, const std::string& formula,
                            const furiko::parameter_set<wide>& parameters, int bits) {
    require(formula.find_first_of(";\n\r#") == std::string::npos, flag + " takes one formula");
    std::string text = "_[0..0](0)=" + formula + "\n_0'=0";
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (formula.find(parameters.name(i)) != std::string::npos) {
            text += "\npar " + parameters.name(i);
            used.push_back(i);
        }
    try {
        furiko::ode_system system = furiko::parse_ode(text);
        for (const std::size_t i : used)
            system = with_parameter(system, parameters.name(i), parameters.exact_value(i));
        return system.start<wide>(bits).exact_values()[0];
    } catch (const std::invalid_argument&) {
        throw std::invalid_argument(
            flag + ": " + furiko::detail::in_quotes(formula) +
            " is neither a number nor a formula of pi and the parameters, such as 3*pi");
    }
}

const furiko::parameter_set<wide>& problem::parameters() const {
    return std::visit(
        [](const auto& chosen) -> const furiko::parameter_set<wide>& { return chosen.parameters(); }, model);
}

std::function<void(std::vector<double>&, double, double)> problem::rk4_step() const {
    const auto step_of = [](const auto& chosen) -> std::function<void(std::vector<double>&, double, double)> {
        if constexpr (std::same_as<decltype(chosen), const furiko::ode_system&>)
            return nullptr;
        else
            return [own = furiko::model_cast<double>(chosen)](std::vector<double>& x, double t, double h) {
                typename decltype(own)::state now{};
                if constexpr (requires { now.resize(0); }) now.resize(x.size());
                std::copy(x.begin(), x.end(), now.begin());
                now = furiko::rk4<double>::step(own, now, t, h);
                x.assign(now.begin(), now.end());
            };
    };
    return std::visit(step_of, model);
}

model_flags::model_flags(program& app) {
    const auto choose = [this](const std::string& given) {
        const names built_in{"triple", "chain",   "springs",      "cart",      "free_pendulum",
                             "lorenz", "rossler", "henon_heiles", "arenstorf", "n_body"};
        for (const std::string& each : built_in)
            if (boost::iequals(each, furiko::detail::trimmed(given))) name = each;
        if (!name.empty()) return;
        file_ = given;
        if (!file_.has_extension() && !file_.has_parent_path() && !std::filesystem::exists(file_))
            throw CLI::ValidationError("MODEL", furiko::detail::in_quotes(given) + " is not one of " +
                                                    boost::join(built_in, "|") + ", nor a file");
    };
    CLI::Option* model =
        app.add_option_function<std::string>("MODEL", choose, "A model from the list below, or an .ode file")
            ->type_name("NAME|FILE");
    app.add_option("--equations", equations_, "In place of MODEL, such as \"x'=y; y'=-sin(x); init x=1\"")
        ->type_name("TEXT")
        ->excludes(model);
    app.parse_complete_callback([this] {
        if (name.empty() && file_.empty() && !equations_) throw CLI::RequiredError("MODEL or --equations");
    });
    app.add_option("--set", settings_, "A parameter; repeat the flag for each")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false)
        ->default_str("");
    CLI::Option* state = app.list("--state", state_, "The start, in place of the model's own");
    app.list("--rigid-state", rigid_state_, "For springs: start preloaded, from these angles and rates")
        ->excludes(state);
    app.count("--bits", bits, 16, furiko::max_bits, "The precision; 53 is double");
    app.footer(R"(Models, their parameters with the defaults, and their states:
  triple, chain  l=1,1,0.5 m=1,1,0.5 g=1         angles, then rates
  springs        l=1,1,0.5 m=1,1,0.5 g=1 k=1e6   x, y, angle of each rod, then rates
  cart           M=10 m=1 L=1 g=10 f0=0          x, angle, then rates
                 w=sqrt(g/L)
  free_pendulum  as cart, and track=rail|plane   cart and bob positions, then velocities
  lorenz         sigma=10 rho=28 beta=8/3        x, y, z
  rossler        a=0.2 b=0.2 c=5.7               x, y, z
  henon_heiles                                   x, y, then rates
  arenstorf      mu=0.012277471                  x, y, then rates
  n_body         m=1,1,1 G=1                     x, y, z of each body, then rates)");
}

std::string model_flags::title() const {
    return equations_ ? "equations" : name.empty() ? file_.stem().string() : name;
}

const furiko::ode_system* model_flags::text() const {
    if (!name.empty()) return nullptr;
    try {
        if (!text_) text_ = equations_ ? furiko::parse_ode(*equations_) : furiko::read_ode(file_);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument((equations_ ? "--equations: " : "") + std::string(error.what()));
    }
    return &*text_;
}

furiko::exact model_flags::end_after(const furiko::exact& from, const furiko::exact& usual) const {
    const furiko::exact length = defaults().total.value_or(usual);
    return defaults().dt.value_or(1) < 0 ? from - length : from + length;
}

problem model_flags::read() const {
    require(rigid_state_.empty() || name == "springs", "--rigid-state is for springs only");
    problem posed = with_usual_start();
    if (!rigid_state_.empty()) {
        check_length(rigid_state_, numbered(posed.values.size() / 2, {{"theta"}, {"omega"}}), "--rigid-state",
                     name);
        posed.values = rigid_state_;
    }
    if (!state_.empty()) {
        check_length(state_, posed.names, "--state", title());
        posed.values = state_;
        // The parameters that a text's events set follow the components.
        if (const furiko::ode_system* system = posed.from_text();
            system != nullptr && system->size() > state_.size()) {
            const numbers own = system->start<wide>(furiko::max_bits).exact_values();
            posed.values.insert(posed.values.end(), own.begin() + std::ssize(state_), own.end());
        }
        posed.is_rigid_start = false;
    }
    return posed;
}

problem model_flags::with_usual_start() const {
    const settings given(title(), settings_);
    if (const furiko::ode_system* system = text()) {
        names components = system->names();
        components.resize(system->equations());
        return {system->rebuild(given.applied_to(system->parameters())), components, {}};
    }
    if (name == "triple") return chain<furiko::triple_pendulum<wide>>(given);
    if (name == "chain") return chain<furiko::rigid_chain<wide>>(given);
    if (name == "springs") {
        furiko::spring_chain<wide>::settings s;
        given.read("l m g k", s.l, s.m, s.g, s.k.values);
        const furiko::spring_chain<wide> model(s);
        return {model, numbered(model.rods(), {{"x", "y", "theta"}, {"vx", "vy", "omega"}}),
                raised(model.rods()), true};
    }
    if (name == "free_pendulum") {
        furiko::free_pendulum<wide>::settings s;
        given.read("M m L g f0 w track", s.M, s.m, s.L, s.g, s.f0, s.w, s.track);
        const furiko::free_pendulum<wide> model(s);
        if (state_.size() == 12) check_start(model, state_, s.track == furiko::track::rail);
        return {model,
                {"cart_x", "cart_y", "cart_z", "bob_x", "bob_y", "bob_z", "cart_vx", "cart_vy", "cart_vz",
                 "bob_vx", "bob_vy", "bob_vz"},
                {0, 0, 0, 0, 0, -s.L, 0, 0, 0, 2, 2, 0}};
    }
    if (name == "cart") {
        furiko::cart_pendulum<wide>::settings s;
        given.read("M m L g f0 w", s.M, s.m, s.L, s.g, s.f0, s.w);
        return {furiko::cart_pendulum<wide>(s), {"x", "theta", "v", "omega"}, {0, 1, 0, 0}};
    }
    if (name == "lorenz") {
        furiko::lorenz<wide>::settings s;
        given.read("sigma rho beta", s.sigma, s.rho, s.beta);
        return {furiko::lorenz<wide>(s), {"x", "y", "z"}, parse_list("-15.8, -17.48, 35.64")};
    }
    if (name == "rossler") {
        furiko::rossler<wide>::settings s;
        given.read("a b c", s.a, s.b, s.c);
        return {furiko::rossler<wide>(s), {"x", "y", "z"}, {1, 1, 0}};
    }
    if (name == "henon_heiles") {
        given.read("");
        return {furiko::henon_heiles<wide>(), {"x", "y", "vx", "vy"}, parse_list("0, -0.1, 0.49, 0")};
    }
    if (name == "n_body") {
        furiko::n_body<wide>::settings s;
        given.read("m G", s.m, s.G);
        require(s.m.size() == 3 || !state_.empty(),
                "only three bodies have a start of their own: give --state");
        // Chenciner and Montgomery's figure of eight, with the start that Simó computed.
        return {furiko::n_body<wide>(s), numbered(s.m.size(), {{"x", "y", "z"}, {"vx", "vy", "vz"}}),
                parse_list("0.97000436, -0.24308753, 0, -0.97000436, 0.24308753, 0, 0, 0, 0, 0.466203685, "
                           "0.43236573, 0, "
                           "0.466203685, 0.43236573, 0, -0.93240737, -0.86473146, 0")};
    }
    furiko::arenstorf<wide>::settings s;
    given.read("mu", s.mu);
    return {furiko::arenstorf<wide>(s),
            {"x", "y", "vx", "vy"},
            parse_list("0.994, 0, 0, -2.00158510637908252240537862224")};
}

} // namespace examples
