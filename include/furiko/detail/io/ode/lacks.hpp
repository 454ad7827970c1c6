#pragma once

#include <furiko/detail/io/ode/definitions.hpp>

namespace furiko::detail::ode {

inline std::string left_out(std::string_view column, const std::string& feature) {
    return "the column " + in_quotes(column) + " is left out, because " + feature + " are not supported";
}

/// Refuses a motion that needs a function which we lack. Columns and definitions that only need one
/// themselves are taken out.
inline void leave_out_unsupported(definitions& all) {
    struct lack {
        std::string feature;
        position place;
    };
    std::vector<std::optional<lack>> lacks(all.symbols.size());
    std::vector<std::vector<std::size_t>> readers(all.symbols.size());
    std::vector<std::size_t> lacking;
    for (std::size_t i = 0; i < all.symbols.size(); ++i) {
        const symbol& each = all.symbols[i];
        for (const term& used : each.body)
            if (used.has_symbol()) readers[used.index].push_back(i);
        if (each.is != role::unknown || !each.first_call) continue;
        if (std::string feature = feature_behind(lowered(each.spelling)); !feature.empty())
            lacks[lacking.emplace_back(i)] = {std::move(feature), *each.first_call};
    }
    if (lacking.empty()) return;
    const auto lack_of = [&](const formula& terms) -> std::optional<lack> {
        for (const term& each : terms)
            if (each.has_symbol() && lacks[each.index])
                return all.symbols[each.index].is == role::unknown
                           ? lack{lacks[each.index]->feature, each.place}
                           : lacks[each.index];
        return {};
    };
    const auto require_supported = [&](const formula& terms) {
        if (const std::optional<lack> found = lack_of(terms))
            throw missing_feature(found->place, found->feature);
    };
    for (std::size_t k = 0; k < lacking.size(); ++k)
        for (const std::size_t reader : readers[lacking[k]]) {
            if (all.symbols[reader].is == role::component) require_supported(all.symbols[reader].body);
            if (!lacks[reader]) lacks[lacking.emplace_back(reader)] = lack_of(all.symbols[reader].body);
        }
    for (const start_value& each : all.starts) require_supported(each.source);
    for (const trigger& each : all.triggers) {
        require_supported(each.condition);
        for (const assignment& change : each.changes) require_supported(change.source);
    }
    std::erase_if(all.columns, [&](const column& each) {
        const std::optional<lack> found = lack_of(each.source);
        if (found) all.notes.push_back(left_out(each.name, found->feature));
        return found.has_value();
    });
    // They keep their places, from which a shift may count.
    for (const std::size_t i : lacking) all.symbols[i].body.clear();
}

} // namespace furiko::detail::ode
