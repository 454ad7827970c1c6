#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <furiko/run/columns.hpp>
#include <optional>

namespace furiko::detail {

/// The option `.columns` as it was written, for a state of this size. Its tape takes the state and the time.
inline std::optional<tape> record_columns(const column_function& columns, std::size_t size,
                                          const core::precision& scalar) {
    if (!columns) return {};
    tape written = record([&](recording& session) {
        session.builder().keeps = fidelity::verbatim();
        const expressions x = session.inputs(size);
        return columns(x, session.input());
    });
    require(written.failure.empty(), "the .columns must be recorded, but " + written.failure);
    if (written.outputs.empty()) return {};

    require(scalar.has_nan, "a column may be NaN, which this scalar cannot hold");
    return written;
}

} // namespace furiko::detail
