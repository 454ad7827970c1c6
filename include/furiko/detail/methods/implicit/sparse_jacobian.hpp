#pragma once

#include <furiko/detail/methods/implicit/elimination.hpp>
#include <furiko/detail/tape/tape.hpp>
#include <memory>

namespace furiko::detail {

/// The derivatives of a model's rates by its state, as far as its tape does not show them to be zero.
struct sparse_jacobian {
    /// It takes the inputs of the rates, and gives the entries. It has failed if the rates have.
    tape slopes;
    sparsity entries;
    /// Null after a failure.
    std::shared_ptr<const elimination> order;

    explicit sparse_jacobian(const tape& rates);
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/methods/implicit/sparse_jacobian.ipp>
#endif
