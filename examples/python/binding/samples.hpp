#pragma once

#include "numbers.hpp"

#include <furiko/io/html_player.hpp>

#include <cstring>

namespace binding {

/// An observer that keeps a row for each sample: the time, the values, and for a single run their errors.
/// An error that the run does not know is NaN.
class samples {
public:
    /// With a model it adds that model's columns, for a run that does not.
    explicit samples(int bits, const core::model* model = nullptr) : packing_(bits), model_(model) {}

    static void require_room(double doubles) {
        if (doubles > 0x1p29) throw std::invalid_argument("the samples are limited to 4 GB: ask for fewer");
    }

    template <class T>
    void operator()(const std::vector<T>& x, const T& t, const std::vector<T>& errors) {
        begin(t);
        append(x);
        std::vector<T> columns;
        if constexpr (std::same_as<T, core::real>)
            if (model_ != nullptr) append(columns = model_->columns(x, t));
        append(errors);
        if (errors.empty()) append(std::vector<T>(x.size() + columns.size(), T(std::nan(""))));
    }

    void operator()(const std::vector<core::state>& members, const core::real& t) {
        begin(t);
        for (const core::state& x : members) append(x);
    }

    /// A checkpoint keeps them, so that a resumed run is whole.
    std::string save() const {
        return {reinterpret_cast<const char*>(rows_.data()), rows_.size() * sizeof(double)};
    }
    void restore(std::string_view saved) {
        rows_.resize(saved.size() / sizeof(double));
        std::memcpy(rows_.data(), saved.data(), rows_.size() * sizeof(double));
    }

    /// Its last index runs through the packing of a number.
    nb::object release() { return array_of(std::move(rows_)).attr("reshape")(-1, packing_.width()); }

private:
    void begin(const auto& t) {
        require_room(static_cast<double>(rows_.size()));
        packing_.append(t, rows_);
    }

    template <class T>
    void append(const std::vector<T>& values) {
        for (const T& each : values) packing_.append(each, rows_);
    }

    packing packing_;
    const core::model* model_;
    std::vector<double> rows_;
};

using times_array = nb::ndarray<const double, nb::ndim<1>, nb::c_contig>;
/// By sample, member and component, and then through the packing.
using states_array = nb::ndarray<const double, nb::ndim<4>, nb::c_contig>;

/// The members keep all their digits, since the page plots how far apart they are.
inline void write_player(const core::model& model, const std::filesystem::path& path,
                         const std::string& title, const times_array& times, const states_array& states,
                         std::optional<double> lost_at) {
    const std::size_t width = states.shape(3);
    const furiko::precision_scope scope(
        static_cast<int>(std::clamp<std::size_t>(48 * width, 64, furiko::max_bits)));
    furiko::html_player player(model.system(), path, {title});
    std::vector members(states.shape(1), std::vector<furiko::any_bits>(states.shape(2)));
    const double* next = states.data();
    for (std::size_t k = 0; k < times.size(); ++k) {
        for (std::vector<furiko::any_bits>& x : members)
            for (furiko::any_bits& each : x)
                each = packing::unpacked({std::exchange(next, next + width), width});
        player(members, times(k));
    }
    if (lost_at) player.set_lost_at(*lost_at);
    player.finish();
}

} // namespace binding
