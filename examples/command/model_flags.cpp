#include "model_flags.hpp"
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <iostream>
#include <set>

namespace command {

using examples::with_flag;

model_flags::model_flags(examples::program& app) : app_(app) {
    app.text("MODEL", "NAME|FILE", name_, "A model from the list below, or an .ode file");
    app.text("--equations", "TEXT", equations, "In place of MODEL, such as \"x'=y; y'=-sin(x); init x=1\"");
    app.texts("--set", "NAME=X,...", settings_, "Parameters, such as a=1,b=2*pi");
    app.texts("--state", "LIST", state_,
              "The start, such as 1,2, or some of its components, such as x=1,v=2");
    app.text("--rigid-state", "LIST", rigid_state_,
             "For springs: start preloaded, from these angles and rates");
    app.count("--bits", bits, 16, furiko::max_bits, "The precision; 53 is double");
    // Far more than the results have, since chaos may magnify the rounding. Their errors cover it either way.
    app.formula_bits = [this] { return std::clamp(std::max(4 * bits, 16 * digits), 1024, furiko::max_bits); };

    std::string list = "Wherever a flag takes a number, it takes a formula such as 2*pi or sqrt(2) too.\n\n"
                       "Models, their parameters with the defaults, and their states:";
    for (const core::catalogue_model& each : core::built_in_models()) {
        std::string line = "  " + std::string(each.name);
        line.resize(17, ' ');
        line.append(each.settings).resize(53, ' ');
        list.append("\n").append(line).append(each.state);
    }
    app.footer(list);
}

core::model model_flags::read(bool lists_events) {
    if (app_.has("MODEL") == app_.has("--equations"))
        throw examples::usage_error(app_.has("MODEL") ? examples::quoted(name_) +
                                                            " belongs to no flag, and a MODEL does not go "
                                                            "with --equations; write a list with commas"
                                                      : "MODEL or --equations is required");
    std::vector<std::string> names;
    for (const core::catalogue_model& each : core::built_in_models())
        if (boost::iequals(names.emplace_back(each.name), boost::trim_copy(name_))) built_in = each;
    const std::filesystem::path file = name_;
    if (app_.has("MODEL") && !built_in && !file.has_extension() && !file.has_parent_path() &&
        !std::filesystem::exists(file))
        throw examples::usage_error("MODEL: " + examples::quoted(name_) + " is not one of " +
                                    boost::join(names, "|") + ", nor a file" +
                                    examples::suggestion(name_, names));
    if (title() != "springs" || !built_in) app_.refuse({"--rigid-state"}, "is for springs only");
    if (app_.has("--state")) app_.refuse({"--rigid-state"}, "gives the start, so leave out --state");
    if (!built_in) return text_model(lists_events);

    core::model model =
        with_flag("--set", [&] { return core::built_in(built_in->name, settings_, app_.formula_bits()); });
    if (!app_.has("--rigid-state")) return model;
    return with_flag("--rigid-state", [&] {
        return core::built_in(built_in->name,
                              settings_ + (settings_.empty() ? "" : ",") + "rigid_state=" + rigid_state_,
                              app_.formula_bits());
    });
}

core::model model_flags::text_model(bool lists_events) const {
    const furiko::ode_system system =
        app_.has("MODEL") ? furiko::read_ode(name_)
                          : with_flag("--equations", [&] { return furiko::parse_ode(equations); });
    for (const std::string& note : system.notes()) std::cerr << "note: " << note << '\n';
    core::model model = lists_events ? system : system.with_events_unlisted();
    with_flag("--set", [&] {
        for (const auto& each : core::assignments(settings_)) {
            const std::string name = model.parameter_name(each.first);
            model = model.with_parameter(
                name, with_flag(name, [&] { return core::evaluate(each.second, app_.formula_bits()); }));
        }
    });
    return model;
}

core::start model_flags::start(const core::model& model, const core::precision& precision) const {
    // A run in double takes its parameters in double too.
    if (precision.is_double()) static_cast<void>(furiko::parameter_set<double>(model.parameters()));
    if (!app_.has("--state")) return model.start(precision);
    return with_flag("--state", [&] {
        std::vector<std::pair<std::size_t, furiko::exact_for<core::real>>> changes;
        if (state_.find('=') != std::string::npos) {
            require(!model.defaults().has_start_event, "the text's global 0 t computes the start from its "
                                                       "own values, so give the whole state without names");
            std::set<std::size_t> named;
            for (const auto& [name, value] : core::assignments(state_)) {
                require(named.insert(model.component(name)).second, name + " is given twice");
                changes.emplace_back(model.component(name), core::evaluate(value, app_.formula_bits()));
            }
            return model.start(precision).with(changes);
        }
        const auto values = core::evaluate_list(state_, app_.formula_bits());
        require(values.size() == model.names().size(),
                "it has " + std::to_string(values.size()) +
                    (values.size() == 1 ? " number, but " : " numbers, but ") +
                    std::to_string(model.names().size()) + " were expected for " + title() + ": " +
                    boost::join(model.names(), ",").substr(0, 300));
        if (values.size() == model.size()) return core::start(values, precision);
        for (const auto& each : values) changes.emplace_back(changes.size(), each);
        return model.start(precision).with(changes);
    });
}

core::start model_flags::start(const core::model& model) const {
    // A run to digits chooses the bits to compute with. These need only hold the answer.
    core::start first =
        start(model, digits == 0 ? bits : std::clamp(digits * 10 / 3 + 64, bits, furiko::max_bits));
    if (const std::string remark = with_flag("--state", [&] { return model.check(first); }); !remark.empty())
        std::cerr << "note: " << remark << '\n';
    return first;
}

std::pair<std::string, furiko::exact>
model_flags::parameter_end(const std::string& flag, const std::string& text, const core::model& model) const {
    return with_flag(flag, [&] {
        const std::size_t equals = text.find('=');
        require(equals != std::string::npos, "it takes NAME=END");
        const std::string name = model.parameter_name(text.substr(0, equals));
        return std::pair<std::string, furiko::exact>(
            name, core::evaluate(text.substr(equals + 1), app_.formula_bits()));
    });
}

furiko::grid_axis<core::real> model_flags::axis(const std::string& text, const core::model& model,
                                                bool may_be_component) const {
    auto made = with_flag("--vary", [&] {
        std::vector<std::string> words;
        boost::split(words, text, [](char letter) { return letter == '=' || letter == ':'; });
        require(words.size() == 4 && text[words[0].size()] == '=', "it takes NAME=FROM:TO:COUNT");
        const auto count =
            with_flag("COUNT", [&] { return examples::program::whole_number(words[3], 1, 1'000'000); });
        furiko::grid_axis<core::real> own{.from = core::evaluate(words[1], app_.formula_bits()),
                                          .to = core::evaluate(words[2], app_.formula_bits()),
                                          .count = static_cast<std::size_t>(count)};
        try {
            own.parameter = model.parameter_name(words[0]);
        } catch (const std::invalid_argument& no_parameter) {
            if (!may_be_component) throw;
            own.component = with_flag(no_parameter.what(), [&] { return model.component(words[0]); });
        }
        return own;
    });
    require(made.component || !sets(made.parameter),
            "--vary gives the values of " + made.parameter + ", so leave it out of --set");
    return made;
}

bool model_flags::sets(const std::string& parameter) const {
    const auto given = core::assignments(settings_);
    return std::any_of(given.begin(), given.end(), [&](const auto& each) {
        return built_in ? each.first == parameter : boost::iequals(each.first, parameter);
    });
}

std::string model_flags::title() const {
    return built_in            ? std::string(built_in->name)
           : app_.has("MODEL") ? std::filesystem::path(name_).stem().string()
                               : "equations";
}

std::string in_flags(std::string text) {
    boost::replace_all(text, "integrate_to_digits", "--digits");
    boost::erase_all(text, " (an _exact literal is not rounded)");
    if (const std::size_t advice = text.find("write a decimal as an _exact"); advice != std::string::npos)
        text =
            text.substr(0, advice) + "a formula is computed to four times --bits, and to at least 1024 bits";
    return text.starts_with("the scalar cannot hold") ? text + "; raise --bits" : text;
}

std::string brief(const furiko::exact& number) {
    const std::string text = to_string(number);
    return text.size() <= 24 ? text : "about " + furiko::to_string(number.as<furiko::any_bits>(), 12);
}

furiko::exact end_after(const core::model& model, const furiko::exact& from, const furiko::exact& usual) {
    const furiko::exact length = model.defaults().total.value_or(usual);
    return model.defaults().dt.value_or(1) < 0 ? from - length : from + length;
}

std::vector<std::string> row_names(const core::model& model) {
    std::vector<std::string> all = model.names();
    all.insert(all.end(), model.column_names().begin(), model.column_names().end());
    return all;
}

core::state printed_part(const core::model& model, core::state values) {
    values.erase(values.begin() + std::ssize(model.names()),
                 values.begin() + static_cast<std::ptrdiff_t>(model.size()));
    return values;
}

} // namespace command
