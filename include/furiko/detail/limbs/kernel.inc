// One kernel. Each part builds on those before it.
#include <furiko/detail/limbs/product.inc>
//
#include <furiko/detail/limbs/columns.inc>
//
#include <furiko/detail/limbs/floating.inc>
//
#include <furiko/detail/limbs/cauchy.inc>
#include <furiko/detail/limbs/doubles.inc>
#include <furiko/detail/limbs/fixed_sum.inc>
#include <furiko/detail/limbs/newton.inc>
#include <furiko/detail/limbs/residues/modular.inc>
#include <furiko/detail/limbs/residues/packed.inc>
#include <furiko/detail/limbs/trig.inc>

/// GCC does not always clear the wide registers on the way out, and until then many Intel processors run the
/// caller's floating-point code at half speed.
template <auto Function, class Result, class... Args>
Result entry(Args... args) {
    if constexpr (std::is_void_v<Result>) {
        Function(args...);
        clear_wide_registers();
    } else {
        const Result result = Function(args...);
        clear_wide_registers();
        return result;
    }
}

inline constexpr kernel functions{name,
                                  width,
                                  entry<sums>,
                                  entry<tidy>,
                                  entry<reciprocal>,
                                  entry<square_root>,
                                  entry<sin_cos>,
                                  entry<convolve>,
                                  entry<sum_fixed>,
                                  entry<run_doubles<double_block>>,
                                  {entry<reduce_numbers>, entry<transform>, entry<multiply_blocks>,
                                   entry<add_untransformed>, entry<reconstruct>, entry<sum_products>,
                                   entry<join_columns>, entry<carry_packed>, entry<divide_packed>}};
