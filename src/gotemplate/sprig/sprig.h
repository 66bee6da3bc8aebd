#pragma once

#include "gotemplate/function.h"

namespace crosscheck::gotemplate {

/// The functions of Sprig 3.3, without `env` and `expandenv`. Those that need the network or make keys and
/// certificates throw UnsupportedError when called. Add your own to the result, and keep it: it is costly to build.
Functions sprig_functions();

}  // namespace crosscheck::gotemplate
