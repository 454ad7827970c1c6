// The built-in models and the methods with a fixed step.
#include <furiko/detail/catalogue/methods.ipp>
#include <furiko/detail/catalogue/model.ipp>
#include <furiko/detail/catalogue/models.ipp>
