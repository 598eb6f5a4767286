// Compiles only if the device agrees with the host on a struct's size.
#line 1 "${name}_size"
typedef char ${name}_size[sizeof(${type}) == ${size} ? 1 : -1];
#line resume
