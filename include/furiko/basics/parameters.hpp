#pragma once

#include <furiko/detail/numbers/errors.hpp>
#include <furiko/numbers/exact.hpp>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace furiko {

/// One of the numbers that define a model.
template <class T>
struct parameter {
    std::string name;
    exact_for<T> value;
};

/// A model's named parameters: kept exact, and read in the model's number type.
template <number T>
class parameter_set {
public:
    parameter_set() = default;
    parameter_set(std::initializer_list<parameter<T>> parameters) {
        for (const parameter<T>& each : parameters) add(each.name, each.value);
    }

    /// The same parameters, rounded afresh for another number type.
    template <class Other>
    explicit parameter_set(const parameter_set<Other>& other) {
        for (std::size_t i = 0; i < other.size(); ++i) add(other.name(i), other.exact_value(i));
    }

    void add(const std::string& name, const exact_for<T>& value) {
        values_.push_back(checked(name, value));
        defined_.push_back({name, value});
    }
    void set(std::string_view name, const exact_for<T>& value) {
        const std::size_t i = index_of(name);
        values_[i] = checked(defined_[i].name, value);
        defined_[i].value = value;
    }

    std::size_t size() const { return values_.size(); }
    const T& operator[](std::size_t i) const { return values_[i]; }
    const std::string& name(std::size_t i) const { return defined_[i].name; }
    const exact_for<T>& exact_value(std::size_t i) const { return defined_[i].value; }

    std::size_t index_of(std::string_view wanted) const {
        for (std::size_t i = 0; i < size(); ++i)
            if (name(i) == wanted) return i;
        std::string known;
        for (std::size_t i = 0; i < size() && i < 20; ++i) known += (i == 0 ? "" : ", ") + name(i);
        throw std::invalid_argument("the model has no parameter " + detail::in_quotes(wanted) + "; it has " +
                                    (known.empty() ? "none" : known));
    }

    /// While the model is being recorded, a parameter can stand for an input of the tape.
    void stand_in(std::size_t i, const T& input) requires detail::is_expression<T> { values_[i] = input; }

private:
    static T checked(const std::string& name, const exact_for<T>& value) {
        T nearest = detail::rounded_to<T>(value);
        if constexpr (scalar<T>)
            if (!detail::in_range(nearest) || (nearest == 0) != (value == 0))
                throw std::invalid_argument("the parameter " + name +
                                            " is outside the range of the scalar type");
        return nearest;
    }

    std::vector<parameter<T>> defined_;
    std::vector<T> values_;
};

namespace detail {

template <class T>
std::vector<exact> exact_values(const parameter_set<T>& parameters) {
    std::vector<exact> values;
    for (std::size_t i = 0; i < parameters.size(); ++i) values.push_back(parameters.exact_value(i));
    return values;
}

} // namespace detail
} // namespace furiko
