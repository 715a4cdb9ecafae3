// Each operation of each variant as a function of its own, whose instructions
// ../report/instructions.py counts.
#include "critical.hpp"
#include "gated.hpp"
#include "unchecked.hpp"

using namespace bench;

#define FAST_PATHS(variant)                                                    \
  extern "C" {                                                                 \
  void variant##_add(variant<counter> &object) { object.add(1); }              \
  void variant##_list_push(variant<list> &object, node *item) {                \
    object.push(item);                                                         \
  }                                                                            \
  node *variant##_list_pop(variant<list> &object) { return object.pop(); }     \
  bool variant##_array_push(variant<stack> &object, node *item) {              \
    return object.push(item);                                                  \
  }                                                                            \
  node *variant##_array_pop(variant<stack> &object) { return object.pop(); }   \
  }

FAST_PATHS(with_percpu)
FAST_PATHS(with_array)
FAST_PATHS(gated)
#ifdef BENCH_HAS_UNCHECKED
FAST_PATHS(unchecked)
#endif
