#include "cltally/moments.hpp"

#include <array>

#include "arguments.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

namespace {

MomentOptions moment_options(const cltally_moment_options* options) {
  const auto given = options_of(options);
  return {.ddof = given.ddof, .type = optional_type(given.type), .after = wait_list_of(given.after)};
}

cltally_status moment(Future<Value> (*find)(const Queue&, const AnyInput&, const MomentOptions&),
                      const cltally_queue* queue, const cltally_array* values,
                      const cltally_moment_options* options, cltally_future** result) {
  return give(result, "result",
              [&] { return find(queue_of(queue), input_of(values, "values"), moment_options(options)); });
}

template <class Make>
cltally_status give_moments(cltally_moment_arrays* result, const Make& make) {
  if (result != nullptr) *result = {};
  return answer(result, "result", [&] {
    const Moments found = make();
    const auto handle = [](const AnyArray& array) {
      return std::make_unique<cltally_array>(cltally_array{array});
    };
    std::array held = {handle(found.count), handle(found.mean), handle(found.variance),
                       handle(found.deviation)};
    return cltally_moment_arrays{held[0].release(), held[1].release(), held[2].release(), held[3].release()};
  });
}

}  // namespace

cltally_status cltally_count(const cltally_queue* queue, const cltally_array* values,
                             const cltally_moment_options* options, cltally_future** result) {
  return give(result, "result", [&] {
    return detail::Futures::map(
        count(queue_of(queue), input_of(values, "values"), {moment_options(options).after}),
        [](std::uint64_t found) { return Value(found); });
  });
}

cltally_status cltally_mean(const cltally_queue* queue, const cltally_array* values,
                            const cltally_moment_options* options, cltally_future** result) {
  return moment(mean, queue, values, options, result);
}

cltally_status cltally_variance(const cltally_queue* queue, const cltally_array* values,
                                const cltally_moment_options* options, cltally_future** result) {
  return moment(variance, queue, values, options, result);
}

cltally_status cltally_deviation(const cltally_queue* queue, const cltally_array* values,
                                 const cltally_moment_options* options, cltally_future** result) {
  return moment(deviation, queue, values, options, result);
}

cltally_status cltally_moments(const cltally_queue* queue, const cltally_array* values,
                               const cltally_segments* segments, const cltally_moment_options* options,
                               cltally_moment_arrays* result) {
  return give_moments(result, [&] {
    const AnyInput terms = input_of(values, "values");
    return segments != nullptr
               ? moments(queue_of(queue), terms, segments_of(segments), moment_options(options))
               : moments(queue_of(queue), terms, moment_options(options));
  });
}

cltally_status cltally_scatter_moments(const cltally_queue* queue, const cltally_array* index,
                                       const cltally_array* values, const cltally_scatter_options* options,
                                       cltally_moment_arrays* result) {
  return give_moments(result, [&] {
    const auto given = options_of(options);
    if (given.into != nullptr) refuse("into", "the moments go to new arrays");
    return scatter_moments(queue_of(queue), input_of(index, "index"), input_of(values, "values"),
                           scatter_options_of(given));
  });
}
