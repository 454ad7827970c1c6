#pragma once

// Calls from a run back into Python, which has gone on without it meanwhile.

#include "results.hpp"

namespace binding {

/// The functions that it makes refer to it.
class guest {
public:
    /// Ctrl-C has been pressed. The run then ends as if it were cancelled, and so keeps what it has.
    bool is_interrupted = false;

    /// For the option `.cancelled`.
    std::function<bool()> watch(nb::handle cancelled) {
        keep(cancelled);
        return [this, cancelled] {
            const nb::gil_scoped_acquire lock;
            bool ends = false;
            noting_interrupt([&] {
                if (PyErr_CheckSignals() != 0) throw nb::python_error();
                ends = cancelled.is_valid() && static_cast<bool>(nb::bool_(cancelled()));
            });
            return ends || is_interrupted;
        };
    }

    /// Empty if the function is None.
    template <class T>
    std::function<void(const T&)> calling(nb::handle function) {
        if (function.is_none()) return {};
        keep(function);
        return [this, function](const T& value) {
            const nb::gil_scoped_acquire lock;
            noting_interrupt([&] { function(to_python(value)); });
        };
    }

    /// A function (t, y) that could not be recorded, and returns an array. Its run keeps the lock.
    auto called(nb::handle function) {
        keep(function);
        return [this, function](const std::vector<double>& x, double t) {
            nb::object result;
            while (!result.is_valid()) noting_interrupt([&] { result = function(t, array_of(x)); });
            const auto values = nb::cast<nb::ndarray<const double, nb::c_contig>>(result);
            return std::vector<double>(values.data(), values.data() + values.size());
        };
    }

private:
    void keep(nb::handle function) { kept_.push_back(nb::borrow(function)); }

    /// A second Ctrl-C does not wait.
    void noting_interrupt(const auto& call) {
        try {
            call();
        } catch (const nb::python_error& error) {
            if (!error.matches(PyExc_KeyboardInterrupt) || std::exchange(is_interrupted, true)) throw;
        }
    }

    std::vector<nb::object> kept_;
};

} // namespace binding
