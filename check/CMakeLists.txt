add_library(cltally_check STATIC check.cpp)
target_include_directories(cltally_check PUBLIC "${PROJECT_SOURCE_DIR}")
