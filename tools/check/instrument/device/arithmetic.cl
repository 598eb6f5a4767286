// Checked arithmetic. The rewriter instantiates these for the types that the kernel uses: T has N lanes of S.
// `met` is `_ck->garbage_met` from before the operands. If that has moved on, garbage went in, and is the only fault.

static void _ck_is_undefined(_CK_PARAMETERS, uint site, uint how, int lane, long a, long b) {
  _ck_report(_CK, _ck_undefined, site, 0, 0, a, b);
  _ck_spoil(_CK, site, how, site | _ck_from_arithmetic | ~(1u << lane % _ck_part_bits) << _ck_first_part);
}

#define _CK_LANES(T, S, N, name, value) \
  union {                               \
    T all;                              \
    S lane[N];                          \
  } name;                               \
  name.all = value

#define _CK_SIGNED(T)                                                                          \
  _CK_CHECK T _ck_signed_##T(_CK_PARAMETERS, uint site, uint met, char symbol, T a, T b) {     \
    const u##T x = a, y = b;                                                                   \
    const T result = symbol == '+' ? x + y : symbol == '-' ? x - y : x * y;                    \
    const bool overflows = symbol == '+'   ? ((a ^ result) & (b ^ result)) < 0                 \
                           : symbol == '-' ? ((a ^ b) & (a ^ result)) < 0                      \
                           : sizeof(T) == 4 ? (long)a * b != result                            \
                                           : mul_hi(a, b) != (result < 0 ? -1 : 0);            \
    if (overflows && met == _ck->garbage_met) _ck_report(_CK, _ck_overflow, site, 0, 0, a, b); \
    return result;                                                                             \
  }

// A CPU would trap, so a faulty lane is divided by 1.
#define _CK_DIVISION(T, S, N)                                                                        \
  _CK_CHECK T _ck_divide_##T(_CK_PARAMETERS, uint site, uint met, uint how, char symbol, T a, T b) { \
    const bool is_sound = met == _ck->garbage_met;                                                   \
    _CK_LANES(T, S, N, x, a);                                                                        \
    _CK_LANES(T, S, N, y, b);                                                                        \
    const S lowest = (S)((ulong)1 << (sizeof(S) * 8 - 1));                                           \
    for (int i = 0; i < N; ++i) {                                                                    \
      if (y.lane[i] != 0 && !(lowest < 0 && y.lane[i] == (S)-1 && x.lane[i] == lowest)) continue;    \
      if (is_sound) _ck_is_undefined(_CK, site, how, i, x.lane[i], y.lane[i]);                       \
      y.lane[i] = 1;                                                                                 \
    }                                                                                                \
    return symbol == '/' ? a / y.all : a % y.all;                                                    \
  }

#define _CK_MAD24(T, S, N)                                                                                      \
  _CK_CHECK T _ck_mad24_##T(_CK_PARAMETERS, uint site, uint met, uint how, T a, T b, T c) {                     \
    if (met != _ck->garbage_met) return mad24(a, b, c);                                                         \
    _CK_LANES(T, S, N, x, a);                                                                                   \
    _CK_LANES(T, S, N, y, b);                                                                                   \
    const uint bias = (S)-1 < 0 ? 1 << 23 : 0;                                                                  \
    for (int i = 0; i < N; ++i) {                                                                               \
      if ((((uint)x.lane[i] + bias) | ((uint)y.lane[i] + bias)) >> 24 != 0 && x.lane[i] != 0 && y.lane[i] != 0) \
        _ck_is_undefined(_CK, site, how, i, x.lane[i], y.lane[i]);                                              \
    }                                                                                                           \
    return mad24(a, b, c);                                                                                      \
  }

// Passes on a value that is about to become an integer from `low` to just below `high`. W is S, or float for half.
#define _CK_CONVERSION(T, S, N, W)                                                                                   \
  _CK_CHECK T _ck_fits_##T(_CK_PARAMETERS, uint site, uint met, uint how, char rounding, float low, float high,      \
                           T value) {                                                                                \
    if (met != _ck->garbage_met) return value;                                                                       \
    _CK_LANES(T, S, N, x, value);                                                                                    \
    for (int i = 0; i < N; ++i) {                                                                                    \
      const W v = x.lane[i];                                                                                         \
      const W whole = rounding == 'z' ? trunc(v) : rounding == 'e' ? rint(v) : rounding == 'n' ? floor(v) : ceil(v); \
      if (!(whole >= low && whole < high)) _ck_is_undefined(_CK, site, how, i, as_uint((float)v), 0);                \
    }                                                                                                                \
    return value;                                                                                                    \
  }
