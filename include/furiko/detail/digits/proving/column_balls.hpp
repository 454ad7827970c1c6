#pragma once

#include <furiko/detail/digits/proof/formulas.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// Counts the values of columns that a pass has left in doubt.
struct column_doubts {
    std::uint64_t count = 0;

    /// After a pass. A doubt may be due to too few bits, or may last at every precision, as at a jump. So the
    /// bits are doubled for as long as that settles any. Returns how many to add.
    int bits_to_add(int bits, int highest) {
        const int added = std::max(bits, 256);
        if (count == 0 || count >= before || bits + added > highest) return 0;
        before = count;
        return added;
    }

    std::uint64_t before = UINT64_MAX; ///< the count when bits were last added
};

/// The further columns of a sample, as balls around their true values.
class column_balls {
public:
    /// `written` takes the state and the time. `start` is the state at the time `from`, and the caller's
    /// scalar holds values below 2^range.
    column_balls(const tape& written, exact from, const std::vector<exact_ball>& start, std::int64_t range)
        : function_(proof::for_balls(written)), written_(written), from_(std::move(from)), range_(range) {
        for (const exact_ball& each : start)
            exact_start_.push_back(each.radius == 0 ? std::optional(each.centre) : std::nullopt);
    }

    std::size_t size() const { return written_.outputs.size(); }

    /// A column without a bound is NaN. Unless it is certainly undefined, that is a doubt.
    std::vector<proof::ball> at(std::vector<proof::ball> point, const exact& time, column_doubts& doubts,
                                const proof::bound& time_radius = 0) const {
        point.push_back(proof::ball::of(time));
        if (time_radius > 0) point.back().radius = proof::up(point.back().radius + time_radius);
        std::vector<proof::ball> found = proof::evaluate(function_, point);
        if (std::all_of(found.begin(), found.end(), [&](const proof::ball& x) { return fits(x); }))
            return found;

        const tape sharper = time_radius > 0 ? function_ : with_exact_inputs(time);
        const std::vector<proof::ball> values = proof::evaluate_nodes(sharper, point);
        const std::vector<bool> is_undefined = proof::undefined_nodes(sharper, values);
        for (std::size_t i = 0; i < size(); ++i) {
            const node_id id = sharper.outputs[i];
            if (fits(found[i]) || fits(found[i] = values[id])) continue;
            if (!is_undefined[id] && !(values[id].least() > 1)) ++doubts.count;
            found[i] = {wide::nan()};
        }
        return found;
    }

private:
    bool fits(const proof::ball& x) const { return x.most() < proof::power_of_two(range_ - 2); }

    /// The time is known exactly, and so is an exact start. That settles heav(t - 1) at t = 1.
    tape with_exact_inputs(const exact& time) const {
        return proof::for_balls(record([&](recording& session) {
            session.builder().keeps = fidelity::verbatim();
            expressions inputs = session.inputs(written_.inputs);
            inputs.back() = time;
            for (std::size_t i = 0; time == from_ && i < exact_start_.size(); ++i)
                if (exact_start_[i]) inputs[i] = *exact_start_[i];
            return replay(written_, inputs);
        }));
    }

    tape function_, written_;
    exact from_;
    std::vector<std::optional<exact>> exact_start_;
    std::int64_t range_;
};

} // namespace furiko::detail
