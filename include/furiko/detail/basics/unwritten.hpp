#pragma once

#include <furiko/basics/state.hpp>
#include <limits>
#include <utility>
#include <vector>

// A model in Odeint's form writes its rates into a state of zeros, so one that it forgets stays zero. To see
// that in a model that is not recorded, and without calling it once more, its first call gets marked rates.
namespace furiko::detail {

/// While it lives, the next such call on this thread is marked.
class unwritten_watch {
public:
    explicit unwritten_watch(std::vector<std::size_t>& found) { waiting() = &found; }
    unwritten_watch(const unwritten_watch&) = delete;
    unwritten_watch& operator=(const unwritten_watch&) = delete;
    ~unwritten_watch() { waiting() = nullptr; }

    static bool is_waiting() { return waiting() != nullptr; }

    /// The mark is so small that a model may add its rate to it.
    template <class State, std::invocable Call>
    [[gnu::noinline]] static void call_marked(State& rates, const Call& call) {
        using T = value_t<State>;
        std::vector<std::size_t>& found = *std::exchange(waiting(), nullptr);
        const T mark = power_of_two<T>(least_exponent<T>());
        for (std::size_t i = 0; i < size_of(rates); ++i) at(rates, i) = mark;
        call();
        for (std::size_t i = 0; i < size_of(rates); ++i)
            if (at(rates, i) == mark && mark != 0) {
                at(rates, i) = 0;
                found.push_back(i);
            }
    }

private:
    template <scalar T>
    static constexpr int least_exponent() {
        if constexpr (hardware_float<T>)
            return std::numeric_limits<T>::min_exponent - std::numeric_limits<T>::digits;
        else
            return -2 * range_exponent;
    }

    static std::vector<std::size_t>*& waiting() {
        thread_local std::vector<std::size_t>* found = nullptr;
        return found;
    }
};

} // namespace furiko::detail
