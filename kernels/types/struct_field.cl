// Compiles only if the device agrees with the host on a field's place, size and type.
${renames}
#line 1 "${place}"
typedef char ${place}_size[sizeof(((${type}*)0)->${field}) == ${size} ? 1 : -1];
#ifdef __clang__
typedef char ${place}_offset[__builtin_offsetof(${type}, ${field}) == ${offset} ? 1 : -1];
typedef __typeof__(((${type}*)0)->${element}) ${place}_type;
typedef char ${place}_same[__builtin_types_compatible_p(${place}_type, ${host_type}) ||
                           __builtin_types_compatible_p(${place}_type, ${twin_type}) ? 1 : -1];
#else
typedef char ${place}_offset[(size_t)&((${type}*)0)->${field} == ${offset} ? 1 : -1];
#endif
#line resume
${undo_renames}
