// BRUSS by CVODE's BDF method, with its band solver and the exact Jacobian; see protocol.hpp.
#include "bruss.hpp"
#include "protocol.hpp"

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunmatrix/sunmatrix_band.h>

namespace {

int rates(double /*t*/, N_Vector x, N_Vector out, void* /*data*/) {
    bench::bruss_rates(NV_DATA_S(x), NV_DATA_S(out), static_cast<std::size_t>(NV_LENGTH_S(x) / 2));
    return 0;
}

int jacobian(double /*t*/, N_Vector x, N_Vector /*rates*/, SUNMatrix matrix, void* /*data*/, N_Vector /*a*/,
             N_Vector /*b*/, N_Vector /*c*/) {
    const sunindextype n = NV_LENGTH_S(x), gaps = n / 2 + 1;
    const double diffusion = static_cast<double>(gaps * gaps) / 50;
    for (sunindextype i = 0; i < n; i += 2) {
        const double u = NV_Ith_S(x, i), v = NV_Ith_S(x, i + 1);
        SM_ELEMENT_B(matrix, i, i) = 2 * u * v - 4 - 2 * diffusion;
        SM_ELEMENT_B(matrix, i, i + 1) = u * u;
        SM_ELEMENT_B(matrix, i + 1, i) = 3 - 2 * u * v;
        SM_ELEMENT_B(matrix, i + 1, i + 1) = -u * u - 2 * diffusion;
    }
    for (sunindextype i = 2; i < n; ++i)
        SM_ELEMENT_B(matrix, i, i - 2) = SM_ELEMENT_B(matrix, i - 2, i) = diffusion;
    return 0;
}

bench::reply answer(const bench::request& asked) {
    std::vector<double> state = bench::bruss_start(static_cast<std::size_t>(asked.integer("points")));
    const auto n = static_cast<sunindextype>(state.size());
    const double tolerance = std::stod(asked["tolerance"]);

    const bench::stopwatch clock;
    SUNContext context = nullptr;
    SUNContext_Create(nullptr, &context);
    N_Vector x = N_VMake_Serial(n, state.data(), context);
    SUNMatrix matrix = SUNBandMatrix(n, 2, 2, context);
    SUNLinearSolver solver = SUNLinSol_Band(x, matrix, context);
    void* memory = CVodeCreate(CV_BDF, context);
    CVodeInit(memory, rates, 0, x);
    CVodeSStolerances(memory, tolerance, tolerance);
    CVodeSetLinearSolver(memory, solver, matrix);
    CVodeSetJacFn(memory, jacobian);
    CVodeSetMaxNumSteps(memory, -1);
    double reached = 0;
    const int ending = CVode(memory, 10, x, &reached, CV_NORMAL);
    long steps = 0;
    CVodeGetNumSteps(memory, &steps);
    CVodeFree(&memory);
    SUNLinSolFree(solver);
    SUNMatDestroy(matrix);
    N_VDestroy(x);
    SUNContext_Free(&context);
    bench::reply found = clock.read();

    if (ending != CV_SUCCESS) throw std::runtime_error("CVODE has failed");
    std::ostringstream text;
    text.precision(17);
    for (const double& value : state) text << (&value == state.data() ? "" : ",") << value;
    found.insert({{"state", text.str()}, {"steps", std::to_string(steps)}});
    return found;
}

} // namespace

int main() { bench::serve(answer); }
