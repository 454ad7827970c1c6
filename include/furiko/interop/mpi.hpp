#pragma once

// Opt-in: ensembles over several processes. Compile with mpicxx, or link MPI::MPI_CXX.

#include <furiko/basics/outcome.hpp>
#include <furiko/basics/state.hpp>
#include <furiko/detail/numbers/errors.hpp>
#include <furiko/run/cluster.hpp>

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace furiko {
namespace detail {

/// MPI counts in ints, so a longer message goes in pieces. Tests make them small.
inline std::size_t mpi_piece_bytes = std::size_t{1} << 30U;

} // namespace detail

/// Starts MPI, unless the caller has, and ends it. Make it, and use it, on the main thread of every process.
///
///     furiko::mpi_session mpi;
///     mpi.run([&] { auto all = integrate_ensemble(..., {.until = 400, .cluster = mpi.cluster()}); });
class mpi_session {
public:
    [[nodiscard]] explicit mpi_session(MPI_Comm processes = MPI_COMM_WORLD) {
        require_mpi();
        int started = 0;
        int threads = MPI_THREAD_SINGLE;
        MPI_Initialized(&started);
        owns_mpi_ = started == 0;
        if (owns_mpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threads);
        MPI_Query_thread(&threads);
        detail::require(threads >= MPI_THREAD_FUNNELED,
                        "MPI must allow threads: start it with MPI_Init_thread and MPI_THREAD_FUNNELED");
        MPI_Comm_dup(processes, &group_);
        MPI_Comm_set_errhandler(group_, MPI_ERRORS_ARE_FATAL);
        MPI_Comm_rank(group_, &rank_);
        MPI_Comm_size(group_, &size_);
    }
    mpi_session(const mpi_session&) = delete;
    mpi_session& operator=(const mpi_session&) = delete;

    /// A process that leaves while the others still work makes their run throw.
    ~mpi_session() {
        if (has_mpi_ended()) return; // the caller has ended it, and our communicator with it
        if (!failure_) {
            if (std::uncaught_exceptions() > exceptions_at_start_)
                meet(failed, "an exception ended its MPI session");
            else
                meet(leaving);
        }
        MPI_Comm_free(&group_);
        if (owns_mpi_) MPI_Finalize();
    }

    std::size_t rank() const { return static_cast<std::size_t>(rank_); }
    std::size_t size() const { return static_cast<std::size_t>(size_); }

    /// For an ensemble's `.cluster`. It is valid while the session lives.
    furiko::cluster cluster() {
        return {rank(), size(),
                [this](std::string message, bool to_all) { return gather(std::move(message), to_all); }};
    }

    /// Does the job on every process. If it throws on any, it ends on all, and all throw std::runtime_error
    /// with the first one's message. The session can then do no more.
    void run(const std::function<void()>& job) {
        throw_if_failed();
        std::optional<std::string> cause;
        try {
            job();
        } catch (const std::bad_alloc&) {
            cause = "out of memory";
        } catch (const std::exception& error) {
            cause = error.what();
        } catch (...) {
            cause = "an exception of unknown type";
        }
        require_mpi();
        if (!failure_) meet(cause ? failed : done, cause.value_or(""));
        throw_if_failed();
    }

private:
    // What a process brings to a meeting, if not the length of a message.
    static constexpr std::int64_t done = -1, leaving = -2, failed = -3;
    /// How long a process that has failed waits to tell the others, before it ends them by force.
    static constexpr std::chrono::seconds patience{10};

    static bool has_mpi_ended() {
        int ended = 0;
        MPI_Finalized(&ended);
        return ended != 0;
    }
    static void require_mpi() {
        if (has_mpi_ended())
            throw std::runtime_error(
                "MPI has been finalized, and cannot start again: keep one mpi_session for the whole program");
    }

    void throw_if_failed() const {
        require_mpi();
        if (failure_) throw std::runtime_error(*failure_);
    }

    /// Every exchange begins with this one, so a failure reaches the others wherever they wait.
    std::vector<std::int64_t> meet(std::int64_t own, std::string cause = "") {
        std::vector<std::int64_t> all(size());
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallgather(&own, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, group_, &request);
        wait(request, own == failed ? &cause : nullptr);

        const auto rank_with = [&](std::int64_t word) {
            return static_cast<int>(std::find(all.begin(), all.end(), word) - all.begin());
        };
        const auto [lowest, highest] = std::minmax_element(all.begin(), all.end());
        if (const int first = rank_with(failed); first < size_) {
            std::uint64_t length = cause.size();
            MPI_Bcast(&length, 1, MPI_UINT64_T, first, group_);
            cause.resize(length);
            broadcast(cause, first);
            failure_ = first == 0 ? cause : "rank " + std::to_string(first) + ": " + cause;
        } else if (*lowest < 0 && *lowest != *highest) {
            failure_ = "rank " + std::to_string(rank_with(*lowest)) + " left before the others had finished";
        }
        return all;
    }

    /// MPI_Wait would spin, and take a core from the threads that still work.
    void wait(MPI_Request& request, const std::string* failure) const {
        using clock = std::chrono::steady_clock;
        const clock::time_point start = clock::now();
        for (int over = 0; MPI_Test(&request, &over, MPI_STATUS_IGNORE), over == 0;) {
            const clock::duration waited = clock::now() - start;
            if (failure && waited > patience) {
                std::fprintf(stderr, "rank %d: %s\n", rank_, failure->c_str());
                MPI_Abort(group_, 1);
            }
            if (waited > std::chrono::milliseconds(1))
                std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }

    std::vector<std::string> gather(std::string message, bool to_all) {
        throw_if_failed();
        const std::vector<std::int64_t> lengths = meet(static_cast<std::int64_t>(message.size()));
        throw_if_failed();
        // Running out of memory must show at a meeting too, not half-way through the transfers.
        std::vector<std::string> messages(to_all || rank_ == 0 ? size() : 0);
        for (std::size_t from = 0; from < messages.size(); ++from)
            if (from != rank()) messages[from].resize(static_cast<std::size_t>(lengths[from]));
        meet(0);
        throw_if_failed();

        if (messages.empty()) {
            in_pieces(message, [&](char* data, int count) { MPI_Send(data, count, MPI_BYTE, 0, 0, group_); });
            return messages;
        }
        messages[rank()] = std::move(message);
        for (int from = 0; from < size_; ++from) {
            std::string& bytes = messages[static_cast<std::size_t>(from)];
            if (to_all)
                broadcast(bytes, from);
            else if (from != 0)
                in_pieces(bytes, [&](char* data, int count) {
                    MPI_Recv(data, count, MPI_BYTE, from, 0, group_, MPI_STATUS_IGNORE);
                });
        }
        return messages;
    }

    void broadcast(std::string& bytes, int from) const {
        in_pieces(bytes, [&](char* data, int count) { MPI_Bcast(data, count, MPI_BYTE, from, group_); });
    }

    template <class Transfer>
    static void in_pieces(std::string& bytes, const Transfer& transfer) {
        for (std::size_t at = 0; at < bytes.size(); at += detail::mpi_piece_bytes)
            transfer(&bytes[at], static_cast<int>(std::min(detail::mpi_piece_bytes, bytes.size() - at)));
    }

    MPI_Comm group_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
    bool owns_mpi_ = false;
    int exceptions_at_start_ = std::uncaught_exceptions();
    std::optional<std::string> failure_; // the same on every process
};

} // namespace furiko
