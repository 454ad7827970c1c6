#pragma once

#include <furiko/detail/io/ode/definitions.hpp>
#include <numeric>

namespace furiko::detail::ode {

/// How many characters must be added, dropped or changed to turn one word into the other.
inline std::size_t edit_distance(const std::string& a, const std::string& b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j)
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
    return row.back();
}

[[noreturn]] inline void refuse_unknown(const definitions& all, std::size_t index, position place,
                                        bool is_called) {
    const std::string& spelling = all.symbols[index].spelling;
    const std::string name = lowered(spelling);
    for (const column& each : all.columns)
        if (lowered(each.name) == name)
            throw mistake(place, in_quotes(spelling) + " is only a column: define it without aux to use it");

    std::string nearest;
    std::pair least{std::string::npos, std::ptrdiff_t{0}};
    const auto consider = [&](std::string_view known) {
        constexpr std::size_t compared = 24; // letters, so that long names stay quick
        const std::string typed = name.substr(0, compared), other = lowered(known.substr(0, compared));
        // Of names that are equally near, the one that begins in the same way is more likely.
        const auto differing = std::mismatch(typed.begin(), typed.end(), other.begin(), other.end()).first;
        if (const std::pair distance(edit_distance(typed, other), typed.end() - differing); distance < least)
            std::tie(least, nearest) = std::pair(distance, known);
    };
    for (const symbol& each : all.symbols)
        if (each.is != role::unknown && each.is != role::time && each.is != role::counter &&
            (each.is == role::function) == is_called)
            consider(each.spelling);
    for (const auto& [known, operation] : built_ins())
        if (begins_name(known[0]) && (operation.arity > 0) == is_called) consider(known);
    if (!is_called) consider("t");
    throw mistake(place, (is_called ? "unknown function " : "unknown name ") + in_quotes(spelling) +
                             "; the nearest known one is " + in_quotes(nearest));
}

/// Makes sure that each name of a formula is defined and used in the right way, and puts in the built-in
/// ones.
inline void look_up_names(const definitions& all, formula& terms) {
    for (term& each : terms) {
        if (!each.has_symbol()) continue;
        const symbol& named = all.symbols[each.index];
        if (each.what == term::kind::shift) {
            if (named.is == role::unknown) refuse_unknown(all, each.index, each.place, false);
            if (named.is < role::component || named.is == role::derived || named.is == role::function)
                throw mistake(each.place, "a shift counts from a variable, a fixed quantity or a parameter");
            continue;
        }
        std::size_t wanted = named.arguments;
        if (named.is == role::unknown) {
            each.operation = find_built_in(lowered(named.spelling));
            if (each.operation == nullptr) refuse_unknown(all, each.index, each.place, each.operands > 0);
            each.what = term::kind::operation;
            wanted = each.operation->arity;
        }
        if (wanted == each.operands) continue;
        throw mistake(each.place, in_quotes(named.spelling) +
                                      (wanted == 0 ? " is no function; a product needs its *"
                                                   : " takes " + std::to_string(wanted) +
                                                         (wanted == 1 ? " argument" : " arguments") +
                                                         ", but is given " + std::to_string(each.operands)));
    }
}

inline void check_target(const definitions& all, const assignment& each, bool may_be_parameter) {
    const symbol& target = all.symbols[each.target];
    if (target.is == role::unknown) refuse_unknown(all, each.target, each.place, false);
    if (target.is != role::component && !(may_be_parameter && target.is == role::parameter))
        throw mistake(each.place,
                      in_quotes(target.spelling) +
                          (may_be_parameter ? " is neither a variable with an equation nor a parameter"
                                            : " has no equation, so it cannot have a start"));
}

/// A column that only repeats t or a component is dropped, since that is printed anyway. Any other whose name
/// is taken gets a number.
inline void check_columns(definitions& all) {
    std::unordered_map<std::string, std::size_t> headings{{"t", definitions::time}};
    for (const std::size_t index : all.components)
        headings.emplace(lowered(all.symbols[index].spelling), index);
    std::vector<column> kept;
    std::unordered_map<std::string, int> copies;
    for (const column& each : all.columns) copies[lowered(each.name)] = 1;
    for (column& each : all.columns) {
        const auto [entry, is_new] = headings.emplace(lowered(each.name), all.symbols.size());
        const formula& terms = each.source;
        if (!is_new && terms.size() == 1 && terms[0].what == term::kind::name &&
            terms[0].index == entry->second)
            continue;
        const std::string name = each.name;
        for (bool is_free = is_new; !is_free;) {
            each.name = name + '_' + std::to_string(++copies[lowered(name)]);
            is_free = !copies.contains(lowered(each.name)) &&
                      headings.emplace(lowered(each.name), all.symbols.size()).second;
        }
        kept.push_back(std::move(each));
    }
    all.columns = std::move(kept);
}

/// The model has the form that the bounds of its sums and its shifts give it, so their parameters become
/// numbers.
inline void fix_index_parameters(definitions& all) {
    std::vector<bool> is_seen(all.symbols.size());
    for (const trigger& each : all.triggers)
        for (const assignment& change : each.changes) is_seen[change.target] = true;
    std::vector<std::string> fixed;
    while (!all.in_indices.empty()) {
        const std::size_t index = all.in_indices.back();
        all.in_indices.pop_back();
        symbol& used = all.symbols[index];
        if (is_seen[index] || used.is == role::component) continue;
        is_seen[index] = true;
        for (const term& each : used.body)
            if (each.has_symbol()) all.in_indices.push_back(each.index);
        if (used.is != role::parameter) continue;
        used.is = role::number;
        fixed.push_back(used.spelling);
    }
    std::erase_if(all.parameters,
                  [&](std::size_t index) { return all.symbols[index].is != role::parameter; });
    if (!fixed.empty())
        all.notes.push_back(short_list("a sum or a shift depends on ", fixed,
                                       ", which can therefore be changed only in the text"));
}

inline void look_up_names(definitions& all) {
    for (symbol& each : all.symbols) look_up_names(all, each.body);
    for (column& each : all.columns) look_up_names(all, each.source);
    for (start_value& each : all.starts) {
        check_target(all, each, false);
        look_up_names(all, each.source);
    }
    for (trigger& each : all.triggers) {
        look_up_names(all, each.condition);
        for (assignment& change : each.changes) {
            check_target(all, change, true);
            look_up_names(all, change.source);
        }
    }
    check_columns(all);
    fix_index_parameters(all);
}

} // namespace furiko::detail::ode
