#pragma once

#include <furiko/detail/io/ode/tables.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <set>

namespace furiko::detail::ode {

/// Evaluates formulas with expressions, at one moment.
class formula_values {
public:
    /// Of each symbol. Those of the time, the components and the parameters have to be set.
    std::vector<value> values;
    /// Within an event, all but the components is read from here.
    formula_values* earlier = nullptr;
    /// The parameters that this event has set so far.
    std::set<std::size_t> just_set;

    /// `order` has each quantity after those that it names.
    formula_values(const definitions& all, const std::vector<std::size_t>& order)
        : values(all.symbols.size()), all_(all), order_(order),
          numbers_(all.numbers.begin(), all.numbers.end()), progress_(values.size()), places_(values.size()) {
        for (std::size_t i = 0; i < values.size(); ++i)
            if (all.symbols[i].is == role::number) values[i] = expression(all.symbols[i].given);
        std::copy_if(all.quantities.begin(), all.quantities.end(), std::back_inserter(fixed_),
                     [&](std::size_t i) { return all.symbols[i].is == role::fixed; });
        for (const std::vector<std::size_t>* row : {&all.components, &all.constants, &std::as_const(fixed_)})
            for (std::size_t k = 0; k < row->size(); ++k) places_[(*row)[k]] = k;
    }

    /// The derived quantities, and perhaps the fixed ones too.
    void compute_quantities(role up_to) {
        for (const std::size_t index : order_)
            if (all_.symbols[index].is <= up_to && !all_.symbols[index].body.empty())
                named(index, all_.symbols[index].place);
    }

    value evaluated(std::span<const term> terms, const value* arguments = nullptr) {
        // Only here do the bounds of the sums show.
        if ((work_ += terms.size()) > 2 * max_operations)
            throw mistake(terms[0].place,
                          "with its sums written out, the model passes the limit of 10 million operations");
        std::vector<value> stack;
        for (std::size_t k = 0; k < terms.size(); ++k) {
            const term& each = terms[k];
            const value* operands = stack.data() + stack.size() - each.operands;
            value result = each.what == term::kind::sum
                               ? summed(each, operands, terms.subspan(k + 1, each.index), arguments)
                               : applied(each, operands, arguments);
            if (each.what == term::kind::sum) k += each.index;
            stack.resize(stack.size() - each.operands);
            stack.push_back(std::move(result));
        }
        return std::move(stack.back());
    }

private:
    enum class progress : std::uint8_t { waiting, open, done };

    value applied(const term& each, const value* operands, const value* arguments) {
        switch (each.what) {
        case term::kind::number: return numbers_[each.index];
        case term::kind::argument: return arguments[each.index];
        case term::kind::call: return called(all_.symbols[each.index], operands);
        case term::kind::operation: return each.operation->apply(operands);
        case term::kind::shift:
            return named(shifted(each, whole_number(operands[0], each.place)), each.place);
        default: return named(each.index, each.place);
        }
    }

    /// A shift may name a quantity whose turn has not come.
    value named(std::size_t index, position place) {
        const symbol& own = all_.symbols[index];
        if (own.is == role::counter && sums_ == 0)
            throw mistake(place, "the counter i' has a value only within a sum");
        if (all_.source.is_file && just_set.contains(index))
            throw mistake(place, "this is ambiguous: the event has just set the parameter " +
                                     in_quotes(own.spelling) +
                                     ", but XPPAUT would take its old value. Set it last");
        const bool is_quantity = own.is == role::derived || own.is == role::fixed;
        if (earlier != nullptr && (is_quantity || (own.is == role::parameter && !just_set.contains(index))))
            return earlier->named(index, place);
        if (!is_quantity || progress_[index] == progress::done) return values[index];
        if (own.body.empty())
            throw mistake(place, in_quotes(own.spelling) + " needs a function that is not supported");
        if (std::exchange(progress_[index], progress::open) == progress::open)
            throw mistake(place, "the definition of " + in_quotes(own.spelling) + " is circular");
        if (++nesting_ > max_nesting)
            throw mistake(place, "definitions have a limit of 200 levels of nesting");
        values[index] = evaluated(own.body);
        --nesting_;
        progress_[index] = progress::done;
        return values[index];
    }

    value called(const symbol& function, const value* operands) {
        if (!function.points) return evaluated(function.body, operands);
        const sampled& points = *function.points;
        return table_value(points, operands[0].number, [&](const expression& k) {
            if (points.values) return expression::entry_of(points.values, k);
            const value argument = points.low + k * ((points.high - points.low) / (points.count - 1));
            return evaluated(function.body, &argument).number;
        });
    }

    value summed(const term& each, const value* bounds, std::span<const term> summand,
                 const value* arguments) {
        if (all_.symbols[definitions::counter].is != role::counter)
            throw mistake(each.place, "a sum needs the name i' for its counter");
        const std::int64_t first = whole_number(bounds[0], each.place),
                           last = whole_number(bounds[1], each.place);
        const value outer = values[definitions::counter];
        expression total;
        ++sums_;
        for (std::int64_t i = first; i <= last; ++i) {
            values[definitions::counter] = expression(i);
            const expression next = evaluated(summand, arguments).number;
            total = i == first ? next : total + next;
        }
        --sums_;
        values[definitions::counter] = outer;
        return total;
    }

    std::size_t shifted(const term& each, std::int64_t by) const {
        const role is = all_.symbols[each.index].is;
        const std::vector<std::size_t>& row = is == role::component ? all_.components
                                              : is == role::fixed   ? fixed_
                                                                    : all_.constants;
        const std::int64_t place = static_cast<std::int64_t>(places_[each.index]) + by;
        if (place < 0 || place >= std::ssize(row))
            throw mistake(each.place, "nothing of its kind lies " + std::to_string(by) + " places from " +
                                          in_quotes(all_.symbols[each.index].spelling));
        return row[static_cast<std::size_t>(place)];
    }

    /// It is cut towards zero, as in XPPAUT.
    static std::int64_t whole_number(const value& given, position place) {
        const bits_scope scope(256);
        const exact* known = given.number.value_as_it_stands();
        any_bits number = known != nullptr ? known->as<any_bits>() : 0;
        if (known == nullptr) {
            const tape own = current_builder()->recorded().computing(std::array{given.number.id()});
            if (own.has([](operation op) { return op == operation::input; }))
                throw mistake(
                    place,
                    "the bounds of a sum and the index of a shift must be constant: give them as numbers");
            number = wide::rounded(tape_evaluator<any_bits>(own).output(0), 128);
        }
        if (!(abs(number) <= max_array))
            throw mistake(place, "a sum or a shift has a limit of a million places");
        return static_cast<std::int64_t>(number);
    }

    const definitions& all_;
    const std::vector<std::size_t>& order_;
    expressions numbers_;
    std::vector<progress> progress_;
    std::vector<std::size_t> fixed_, places_; ///< each symbol's place among those of its kind
    std::size_t work_ = 0, nesting_ = 0, sums_ = 0;
};

} // namespace furiko::detail::ode
