// The module furiko._core, which the package's Python code dresses up. furiko/_core.pyi describes it.

#include "calls.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <system_error>

namespace binding {
namespace {

void add_models(nb::module_& module) {
    nb::class_<formulas>(module, "Formulas").def(nb::init<const nb::list&, const nb::list&>());

    nb::class_<core::model>(module, "Model")
        .def_prop_ro("size", &core::model::size)
        .def_prop_ro("names", [](const core::model& model) { return to_python(model.names()); })
        .def_prop_ro("column_names", [](const core::model& model) { return to_python(model.column_names()); })
        .def_prop_ro("has_events", &core::model::has_events)
        .def_prop_ro("has_start_event",
                     [](const core::model& model) { return model.defaults().has_start_event; })
        .def("notes", [](const core::model& model) { return to_python(model.system().notes()); })
        .def("component",
             [](const core::model& model, const std::string& name) { return model.component(name); })
        .def("parameter_name",
             [](const core::model& model, const std::string& name) { return model.parameter_name(name); })
        .def("angles", &core::model::angles)
        .def("rates", &core::model::operator())
        .def("start", [](const core::model& model) { return to_python(model.start(53).exact_values()); })
        .def("drive_period",
             [](const core::model& model) { return to_python(furiko::drive_period(model.system())); })
        .def("parameters",
             [](const core::model& model) {
                 const auto& all = model.parameters();
                 nb::dict values;
                 for (std::size_t i = 0; i < all.size(); ++i)
                     values[to_python(all.name(i))] = to_python(furiko::exact(all.exact_value(i)));
                 return values;
             })
        .def("with_parameter",
             [](const core::model& model, const std::string& name, nb::handle value, int bits) {
                 return model.with_parameter(model.parameter_name(name), number_from(value, bits));
             })
        .def("write_player", write_player, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::call_guard<nb::gil_scoped_release>());

    module.def("evaluate",
               [](const std::string& formula) { return to_python(furiko::exact(core::evaluate(formula))); });
    module.def("parse_ode", [](const nb::bytes& text) {
        return core::model(furiko::parse_ode({text.c_str(), text.size()}));
    });
    module.def("read_ode",
               [](const std::filesystem::path& path) { return core::model(furiko::read_ode(path)); });
    module.def("built_in", [](const std::string& name, const std::string& settings, int bits) {
        return core::built_in(name, settings, bits);
    });
    module.def(
        "from_formulas",
        [](const std::string& kind, const formulas& function, const formulas* forces,
           const std::vector<std::string>& names, const nb::dict& values, int bits) {
            furiko::parameter_set<furiko::any_bits> parameters;
            for (const auto& [name, value] : values)
                parameters.add(nb::cast<std::string>(name), number_from(value, bits));
            return core::model(system_from(kind, function, forces, names, parameters));
        },
        nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
    module.def("built_in_models", [] { return to_python(core::built_in_models()); });
    module.def("built_in_methods", [] { return to_python(core::built_in_methods()); });
}

void add_calls(nb::module_& module) {
    module.def("call", [](const std::string& name, const core::model& model, nb::object start,
                          nb::dict keywords, int bits, int formula_bits) {
        call asked(model, std::move(start), std::move(keywords), bits, formula_bits);
        return core_calls().at(name)(asked);
    });
    module.def("solve_called", solve_called);
    module.def("cloud_ensemble", [](nb::handle centre, const nb::dict& keywords) {
        using furiko::any_bits;
        reader read(nullptr, 53, 1024);
        const furiko::exact_state<std::vector<any_bits>> middle(
            read.as<std::vector<furiko::exact_for<any_bits>>>(centre));
        nb::list all;
        for (const auto& each :
             furiko::cloud_ensemble(middle, read.take_last<furiko::cloud_options<any_bits>>(keywords)))
            all.append(to_python(each.exact_values()));
        return all;
    });
}

} // namespace
} // namespace binding

NB_MODULE(_core, module) {
    nanobind::register_exception_translator([](const std::exception_ptr& thrown, void* /*unused*/) {
        try {
            std::rethrow_exception(thrown);
        } catch (const std::system_error& error) {
            PyErr_SetObject(PyExc_OSError, nanobind::make_tuple(error.code().value(), error.what()).ptr());
        }
    });
    module.attr("__version__") = FURIKO_VERSION;
    binding::add_models(module);
    binding::add_calls(module);
}
