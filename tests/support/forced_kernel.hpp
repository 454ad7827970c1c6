#pragma once

#include <cstdlib>
#include <string>

/// Sets FURIKO_ISA while it lives.
class forced_kernel {
public:
    explicit forced_kernel(const char* name) {
        if (const char* before = std::getenv("FURIKO_ISA")) before_ = before;
        setenv("FURIKO_ISA", name, 1);
    }
    forced_kernel(const forced_kernel&) = delete;
    forced_kernel& operator=(const forced_kernel&) = delete;
    ~forced_kernel() { setenv("FURIKO_ISA", before_.c_str(), 1); }

private:
    std::string before_;
};
