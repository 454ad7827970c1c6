#pragma once

#include <furiko/basics/outcome.hpp>
#include <furiko/run/events.hpp>
#include <memory>
#include <string_view>

namespace furiko {

/// Called with a sample and its time: one state, or a std::vector of all members' states. It may also have
/// `finish()`, called at the end, and `save()` and `restore(saved)`, which carry it through a checkpoint.
template <class Observer, class Sample, class T>
concept observer_of = std::invocable<Observer&, const Sample&, const T&>;

namespace detail {

/// Takes (state, t), or (state, t, error). `Error` is the state, or an optional one.
template <class Observer, class State, class Error>
concept bounded_observer = observer_of<Observer, State, value_t<State>> || std::invocable < Observer&,
        const State&, const value_t<State>
&, const Error& > ;

struct event_record;

/// An observer of any type, to which it refers. Only one of the first two functions is set.
struct observer_calls {
    /// The error is empty if the run does not know it.
    std::function<void(const core::state&, const core::real&, const core::state& error)> see{};
    std::function<void(const std::vector<core::state>&, const core::real&)> see_members{};
    /// For a section, whose only observer this is.
    std::function<void(const event_record&)> see_event{};
    std::function<void()> finish{};
    std::function<void(outcome)> set_outcome{};
    std::function<void(double)> set_lost_at{};
    std::function<std::string()> save{};
    std::function<void(std::string_view)> restore{};
    bool wants_error = false, can_rewind = false;

    observer_calls();
    observer_calls(const observer_calls& other);
    observer_calls& operator=(const observer_calls& other);
    ~observer_calls();

    template <class Observer>
    void add_optional_members(Observer& given) {
        auto& own = unwrapped(given);
        if constexpr (requires { own.finish(); }) finish = [&own] { own.finish(); };
        if constexpr (requires { own.set_outcome(outcome::finished); })
            set_outcome = [&own](outcome how) { own.set_outcome(how); };
        if constexpr (requires { own.set_lost_at(0.0); })
            set_lost_at = [&own](double time) { own.set_lost_at(time); };
        if constexpr (requires { own.restore(own.save()); }) {
            save = [&own] { return own.save(); };
            restore = [&own](std::string_view saved) { own.restore(saved); };
            can_rewind = true;
        }
        if constexpr (requires { own.can_rewind(); }) can_rewind = own.can_rewind();
    }

    /// `Sample` is a state or a std::vector of them, and `Error` is void for an ensemble.
    template <class Sample, class T, class Error, class Observer>
    void refer_to(Observer& observer) {
        add_optional_members(observer);
        // Each keeps its sample, so that a std::vector is not allocated again.
        if constexpr (std::is_void_v<Error>) {
            see_members = [&observer, own = Sample()](const std::vector<core::state>& x,
                                                      const core::real& t) mutable {
                observer(refilled(own, x), static_cast<const T&>(converted_to<T>(t)));
            };
        } else {
            wants_error = !observer_of<Observer, Sample, T>;
            see = [&observer, own = Sample()](const core::state& x, const core::real& t,
                                              [[maybe_unused]] const core::state& error) mutable {
                const T time = converted_to<T>(t);
                if constexpr (observer_of<Observer, Sample, T>)
                    observer(refilled(own, x), time);
                else
                    observer(refilled(own, x), time,
                             error.empty() ? Error() : Error(converted_to<Sample>(error)));
            };
        }
    }

private:
    template <class Sample, class Given>
    static const Sample& refilled([[maybe_unused]] Sample& own, const Given& given) {
        if constexpr (std::same_as<Sample, Given>)
            return given;
        else
            return convert(own, given), own;
    }
};

/// An observer of the core refers to a named object, and keeps a temporary one.
template <class Sample, class Error>
class observer_value : public observer_calls {
public:
    explicit observer_value(const observer_calls& calls) : observer_calls(calls) {}

    template <class Observer>
        requires(!std::derived_from<std::remove_cvref_t<Observer>, observer_calls>)
    observer_value(Observer&& given) { // NOLINT(bugprone-forwarding-reference-overload): it is constrained
        if constexpr (std::is_lvalue_reference_v<Observer>) {
            refer_to<Sample, core::real, Error>(given);
        } else {
            const auto own = std::make_shared<Observer>(std::forward<Observer>(given));
            refer_to<Sample, core::real, Error>(*own);
            kept_ = own;
        }
    }

private:
    std::shared_ptr<void> kept_;
};

} // namespace detail

namespace core {

/// Anything that takes (state, t), or (state, t, error), with the optional members of any observer.
using observer = detail::observer_value<state, state>;
/// The same for all members' states.
using ensemble_observer = detail::observer_value<std::vector<state>, void>;

} // namespace core

namespace detail {

/// The observers of a typed call. `Error` is as in `refer_to`.
template <class Core, class Sample, class T, class Error, class... Observers>
std::vector<Core> observers_in_core([[maybe_unused]] Observers&... observers) {
    if constexpr (sizeof...(Observers) == 0) {
        return {};
    } else {
        std::vector<Core> all(sizeof...(Observers), Core(observer_calls()));
        auto next = all.begin();
        (next++->template refer_to<Sample, T, Error>(observers), ...);
        return all;
    }
}

template <class State, class Error = State, class... Observers>
std::vector<core::observer> single_in_core(Observers&... observers) {
    return observers_in_core<core::observer, State, value_t<State>, Error>(observers...);
}

template <class State, class... Observers>
std::vector<core::ensemble_observer> ensemble_in_core(Observers&... observers) {
    return observers_in_core<core::ensemble_observer, std::vector<State>, value_t<State>, void>(observers...);
}

} // namespace detail
} // namespace furiko
