// All of cltally.
#pragma once

#include "cltally/bincount.hpp"
#include "cltally/error.hpp"
#include "cltally/extreme.hpp"
#include "cltally/scan.hpp"
#include "cltally/select.hpp"
#include "cltally/sum.hpp"
