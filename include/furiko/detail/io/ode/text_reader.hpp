#pragma once

#include <furiko/detail/io/ode/arrays.hpp>
#include <furiko/detail/io/ode/lacks.hpp>
#include <furiko/detail/io/ode/lines.hpp>
#include <furiko/detail/io/ode/statement_reader.hpp>

namespace furiko::detail::ode {

/// Reads all statements up to `done`, with their arrays and blocks written out.
class text_reader {
public:
    static definitions read(std::string_view text, origin from) {
        text_reader reader(text, std::move(from));
        std::vector<mistake> mistakes;
        // A feature that we lack is worth more to know than a slip before it, which may well be part of it.
        for (bool goes_on = true; goes_on && mistakes.size() < 100;) {
            try {
                const std::optional<statement> line = reader.next_line();
                goes_on = line && reader.add(*line);
            } catch (const missing_feature&) {
                throw;
            } catch (const mistake& found) {
                mistakes.push_back(found);
            }
        }
        if (mistakes.empty()) return std::move(reader.all_);
        reader.check_calls();
        throw mistake(mistakes[0]);
    }

private:
    text_reader(std::string_view text, origin from) : lines_(text), all_(std::move(from)) {}

    /// The brackets of an integral, as in int[.5]{...}, are no index.
    std::optional<statement> next_line() {
        std::optional<statement> line = lines_.next();
        const std::string text = line ? lowered(line->text) : "";
        for (const char* integral : {"int{", "int[.", "int[0."}) {
            const std::size_t at = text.find(integral);
            if (at != std::string::npos && (at == 0 || !continues_name(text[at - 1])) &&
                text.compare(at, 7, "int[0..") != 0) {
                const std::size_t name = text.find(' '), end = text.find('=');
                if (!text.starts_with("au") || name >= end || end > at)
                    throw missing_feature(line->places[at], "integral equations");
                all_.notes.push_back(left_out(trimmed(std::string_view(line->text).substr(name, end - name)),
                                              "integral equations"));
                return statement{"only", std::vector(4, line->places[0])}; // which says nothing
            }
        }
        return line;
    }

    void check_calls() const {
        for (const symbol& each : all_.symbols)
            if (each.is == role::unknown && each.first_call)
                if (const std::string feature = feature_behind(lowered(each.spelling)); !feature.empty())
                    throw missing_feature(*each.first_call, feature);
    }

    bool add(const statement& line) {
        if (line.text == "%") return true;
        if (line.text.find('[') == std::string::npos || line.text[0] == '@')
            return statement_reader(line, all_, false).read();
        const std::optional<index_range> range = range_of(line);
        if (!range) return statement_reader(written_out(line, {}), all_, false).read();
        return line.text[0] == '%' ? repeat(block_after(line), *range, false) : repeat({line}, *range, true);
    }

    std::vector<statement> block_after(const statement& opening) {
        const std::size_t close = opening.text.find(']');
        if (!trimmed(std::string_view(opening.text).substr(close + 1)).empty())
            throw mistake(opening.places[close] + 1, "the range of a block must end its line");
        std::vector<statement> block;
        for (std::optional<statement> line = next_line(); line; line = next_line()) {
            if (line->text == "%") return block;
            if (range_of(*line)) throw mistake(line->places[0], "a range cannot stand within a block");
            block.push_back(std::move(*line));
        }
        throw mistake(opening.places[0], "this block is never closed by a line with %");
    }

    bool repeat(const std::vector<statement>& block, index_range range, bool is_array) {
        const auto count = static_cast<std::size_t>(std::abs(range.last - range.first) + 1);
        for (const statement& line : block)
            if ((written_ += count * (line.text.size() + 8)) > max_text)
                throw mistake(line.places[0], "written out, the arrays pass the limit of 64 MB of text");
        for (std::int64_t j = range.first; !block.empty(); j += j < range.last ? 1 : -1) {
            for (const statement& line : block)
                if (!statement_reader(written_out(line, j), all_, is_array).read()) return false;
            if (j == range.last) break;
        }
        return true;
    }

    line_reader lines_;
    definitions all_;
    std::size_t written_ = 0;
};

} // namespace furiko::detail::ode
