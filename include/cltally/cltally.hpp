// All of cltally.
#pragma once

#include "cltally/bincount.hpp"
#include "cltally/col2im.hpp"
#include "cltally/error.hpp"
#include "cltally/extreme.hpp"
#include "cltally/histogram.hpp"
#include "cltally/plan.hpp"
#include "cltally/scan.hpp"
#include "cltally/scatter.hpp"
#include "cltally/select.hpp"
#include "cltally/sum.hpp"
