#pragma once

#include <furiko/basics/model.hpp>
#include <furiko/detail/io/vtk_frame.hpp>
#include <furiko/detail/io/vtk_series.hpp>
#include <furiko/numbers/print.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace furiko {

/// A number for each member to colour by, besides its index.
struct vtk_options {
    std::string value_name = "value";
    std::vector<double> values{};
};

/// An observer that writes a model's geometry at each sample, as a time series that ParaView plays.
template <class Model>
class vtk_writer {
public:
    /// `path` ends in .pvd. That file appears at finish(); the frames are written beside it.
    vtk_writer(Model model, const std::filesystem::path& path, vtk_options options = {})
        : model_(std::move(model)), options_(checked(std::move(options))), series_(path) {}

    template <start_state State, scalar T>
        requires has_geometry<Model, State>
    void operator()(const State& x, const T& t) { add_frame(&x, 1, scalar_cast<double>(t)); }

    template <start_state State, scalar T>
        requires has_geometry<Model, State>
    void operator()(const std::vector<State>& members, const T& t) {
        add_frame(members.data(), members.size(), scalar_cast<double>(t));
    }

    /// Writes the .pvd file. A run calls this at its end.
    void finish() { series_.finish(); }
    /// What a checkpoint keeps of this writer.
    std::string save() { return series_.save(); }
    /// Goes back to a save(), after checking the frames on the disk.
    void restore(std::string_view saved) { series_.restore(saved); }

private:
    static vtk_options checked(vtk_options options) {
        const std::string& name = options.value_name;
        detail::require(!name.empty() && name != "member" && name != "part",
                        R"(the VTK value needs a name other than "member" and "part")");
        return options;
    }

    template <class State>
    void add_frame(const State* members, std::size_t count, double time) {
        const detail::default_float_mode mode;
        const std::vector<double>& values = options_.values;
        if (!values.empty() && values.size() != count)
            throw std::invalid_argument("the VTK writer has " + std::to_string(values.size()) +
                                        " values for " + std::to_string(count) + " members");
        detail::vtk_frame frame;
        for (std::size_t m = 0; m < count; ++m)
            frame.add(model_.geometry(members[m]), m, values.empty() ? 0 : values[m]);
        series_.add(time, frame.text(time, values.empty() ? "" : options_.value_name));
    }

    Model model_;
    vtk_options options_;
    detail::vtk_series series_;
};

} // namespace furiko
