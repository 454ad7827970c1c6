#pragma once

#include <furiko/detail/numbers/errors.hpp>

namespace furiko::detail {

inline int checked_threads(int asked) {
    require(asked >= 0 && asked <= 4096, "the number of threads must be from 1 to 4096, or 0 for every core");
    return asked;
}

/// While it lives, the work of this thread may be shared by so many threads. 0 is every core, or within
/// another scope as many as that has.
class threads_scope {
public:
    explicit threads_scope(int threads) : previous_(current()) {
        if (threads > 0 || previous_ == outside) current() = threads;
    }
    threads_scope(const threads_scope&) = delete;
    threads_scope& operator=(const threads_scope&) = delete;
    ~threads_scope() { current() = previous_; }

    /// A tool that has no option for threads takes one.
    static int asked() { return current() == outside ? 1 : current(); }

private:
    static constexpr int outside = -1;
    static int& current() {
        thread_local int threads = outside;
        return threads;
    }

    int previous_;
};

} // namespace furiko::detail
