// What each command does once its arguments are parsed. Each throws DataError, RunError or a library error.
#pragma once

#include "request.hpp"

namespace cltally::cli {

void run_sum(const Request& request);
void run_mean(const Request& request);
void run_var(const Request& request);
void run_std(const Request& request);
void run_scan(const Request& request);
void run_bincount(const Request& request);
void run_histogram(const Request& request);
void run_min(const Request& request);
void run_max(const Request& request);
void run_argmin(const Request& request);
void run_argmax(const Request& request);
void run_select(const Request& request);
void run_median(const Request& request);
void run_group(const Request& request);
void run_devices();

}  // namespace cltally::cli
