// cltally with a user's operator, and with fused inputs or the separate passes that they replace.
#include "matrix.hpp"
#include "own_kernel.hpp"

template <>
struct cltally::Describe<bench::Matrix> {
  static Type type() {
    using bench::Matrix;
    return Type::structure("Matrix", "typedef struct { uint x, y, z, w; } Matrix;", sizeof(Matrix),
                           {{"x", &Matrix::x}, {"y", &Matrix::y}, {"z", &Matrix::z}, {"w", &Matrix::w}});
  }
};

namespace bench {
namespace {

std::unique_ptr<Trial> prepare_matrices(const Queue& queue, const Task& task) {
  const auto in = AnyArray::copy(queue, cltally::type_of<Matrix>(), task.values, task.size / matrix_words);
  const cltally::Operator product(std::string("(Matrix){") + product_members + "}", "(Matrix){1, 0, 0, 1}");
  if (task.is("reduce_matrices"))
    return trial(queue, {}, [=] { return cltally::reduce(queue, in, product); });
  const AnyArray out(queue, in.type(), in.size());
  return trial(queue, {out}, [=] { return cltally::scan_into(queue, in, product, out); });
}

cltally::AnyInput fused_terms(const Queue& queue, const Task& task) {
  const AnyArray values = upload_values(queue, task);
  if (task.is("sum_squares")) return cltally::transform(values, values.type(), "x * x");
  if (task.is("sum_negative")) return cltally::filter(values, "x < 0");
  const AnyArray index = upload_index(queue, task);
  if (task.is("sum_gathered")) return cltally::gather(values, index);
  return cltally::zip({{"a", values}, {"b", index}}, values.type(), "a - b");
}

/// `terms()` gives the input, after enqueuing any pass that makes it.
template <class Terms>
std::unique_ptr<Trial> total_up(const Queue& queue, const Task& task, Terms terms) {
  if (!task.is("scan_differences")) return trial(queue, {}, [=] { return cltally::sum(queue, terms()); });
  const AnyArray out(queue, cltally::Scalar::i32, task.size);
  return trial(queue, {out}, [=] { return cltally::scan_into(queue, terms(), out); });
}

constexpr const char* passes = R"(
kernel void sum_squares(uint n, const global float* values, const global int* index, global float* terms) {
  const uint i = get_global_id(0);
  if (i < n) terms[i] = values[i] * values[i];
}
kernel void sum_gathered(uint n, const global float* values, const global int* index, global float* terms) {
  const uint i = get_global_id(0);
  if (i < n) terms[i] = values[index[i]];
}
kernel void scan_differences(uint n, const global int* values, const global int* index, global int* terms) {
  const uint i = get_global_id(0);
  if (i < n) terms[i] = values[i] - index[i];
})";

std::unique_ptr<Trial> prepare_separate(const Queue& queue, const Task& task) {
  const AnyArray values = upload_values(queue, task);
  const AnyArray terms(queue, values.type(), task.size);
  if (task.is("sum_negative")) {
    const cltally::SelectOptions options{.columns = {cltally::Column{.into = terms}}};
    return total_up(queue, task, [=] { return cltally::select(queue, values, "x < 0", options).input(); });
  }
  const AnyArray index = task.is("sum_squares") ? values : upload_index(queue, task);
  const OwnKernel pass(queue, passes, task.job);
  return total_up(queue, task, [=] {
    pass.launch(terms.size(), values.native(), index.native(), terms.native());
    return cltally::AnyInput(terms);
  });
}

}  // namespace

std::unique_ptr<Trial> prepare_user_code(const Queue& queue, const Task& task) {
  if (task.is("reduce_matrices") || task.is("scan_matrices")) return prepare_matrices(queue, task);
  if (task.is("sum_squares") || task.is("sum_gathered") || task.is("sum_negative") ||
      task.is("scan_differences")) {
    if (std::string_view(task.method) == "separate") return prepare_separate(queue, task);
    return total_up(queue, task, [terms = fused_terms(queue, task)] { return terms; });
  }
  return nullptr;
}

}  // namespace bench
