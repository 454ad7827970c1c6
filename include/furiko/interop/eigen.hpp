#pragma once

// Eigen's column vectors as states, and furiko's numbers as Eigen's scalars.

#include <furiko/basics/state.hpp>
#include <furiko/detail/numbers/boost_bridge.hpp>
#include <furiko/system/expression.hpp>

#include <Eigen/Core>
#include <boost/multiprecision/eigen.hpp>

namespace furiko::detail {

template <class T, int Rows, int Options, int MaxRows>
struct state_traits<Eigen::Matrix<T, Rows, 1, Options, MaxRows, 1>> {
    using value_type = T;
    template <class U>
    using rebind = Eigen::Matrix<U, Rows, 1, Options, MaxRows, 1>;
    static rebind<T> make(std::size_t size) {
        if constexpr (Rows == Eigen::Dynamic)
            return rebind<T>::Zero(static_cast<Eigen::Index>(size));
        else
            return rebind<T>::Zero();
    }
};

template <class T>
struct eigen_number_traits : Eigen::GenericNumTraits<T> {
    enum { IsInteger = 0, IsSigned = 1, RequireInitialization = 1, ReadCost = 4, AddCost = 16, MulCost = 32 };
    using NonInteger = T;
};

} // namespace furiko::detail

template <>
struct Eigen::NumTraits<furiko::expression> : furiko::detail::eigen_number_traits<furiko::expression> {
    static Real dummy_precision() { return epsilon(); }
};

template <>
struct Eigen::NumTraits<furiko::any_bits> : furiko::detail::eigen_number_traits<furiko::any_bits> {
    static int digits() { return furiko::bits_of<Real>(); }
    static int digits10() { return digits() * 3 / 10; }
    static Real dummy_precision() { return ldexp(Real(1), -digits() * 3 / 4); }
};

// A model in double that multiplies its state by a matrix of doubles must still compile when it is recorded.
template <class Operation>
struct Eigen::ScalarBinaryOpTraits<double, furiko::expression, Operation> {
    using ReturnType = furiko::expression;
};
template <class Operation>
struct Eigen::ScalarBinaryOpTraits<furiko::expression, double, Operation> {
    using ReturnType = furiko::expression;
};
