// Stable sorting by keys of any scalar type. -0 equals +0, and all NaNs are equal and above infinity.
// Every element keeps its bits.
#pragma once

#include "cltally/input.hpp"

namespace cltally {

struct SortOptions {
  /// Equal keys still keep their input order.
  bool descending = false;
  WaitList after{};
};

template <class Keys, class Values>
struct SortedPairs {
  Keys keys;
  Values values;
};

/// The keys in order, in a new array. Dropped elements leave zeros at its end.
AnyArray sort(const Queue& queue, const AnyInput& keys, const SortOptions& options = {});

/// The same into `out`, which may be the input itself but may not overlap it otherwise.
/// Returns `out` with this call's event.
AnyArray sort_into(const Queue& queue, const AnyInput& keys, const AnyArray& out,
                   const SortOptions& options = {});

/// Sorts the keys, and moves each value, of any type, with its key.
SortedPairs<AnyArray, AnyArray> sort_by_key(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                                            const SortOptions& options = {});

/// The same into two arrays, each of which may be its input.
SortedPairs<AnyArray, AnyArray> sort_by_key_into(const Queue& queue, const AnyInput& keys,
                                                 const AnyInput& values, const AnyArray& keys_out,
                                                 const AnyArray& values_out, const SortOptions& options = {});

template <TypedInput In, class K = typename In::value_type>
Array<K> sort(const Queue& queue, const In& keys, const SortOptions& options = {}) {
  return Array<K>(sort(queue, AnyInput(keys), options));
}

template <Element K>
Array<K> sort_into(const Queue& queue, const AnyInput& keys, const Array<K>& out,
                   const SortOptions& options = {}) {
  return Array<K>(sort_into(queue, keys, static_cast<const AnyArray&>(out), options));
}

template <TypedInput Keys, TypedInput Values, class K = typename Keys::value_type,
          class V = typename Values::value_type>
SortedPairs<Array<K>, Array<V>> sort_by_key(const Queue& queue, const Keys& keys, const Values& values,
                                            const SortOptions& options = {}) {
  auto sorted = sort_by_key(queue, AnyInput(keys), AnyInput(values), options);
  return {Array<K>(std::move(sorted.keys)), Array<V>(std::move(sorted.values))};
}

template <Element K, Element V>
SortedPairs<Array<K>, Array<V>> sort_by_key_into(const Queue& queue, const AnyInput& keys,
                                                 const AnyInput& values, const Array<K>& keys_out,
                                                 const Array<V>& values_out,
                                                 const SortOptions& options = {}) {
  auto sorted = sort_by_key_into(queue, keys, values, static_cast<const AnyArray&>(keys_out),
                                 static_cast<const AnyArray&>(values_out), options);
  return {Array<K>(std::move(sorted.keys)), Array<V>(std::move(sorted.values))};
}

}  // namespace cltally
