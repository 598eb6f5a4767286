// Another name for an input that the program already has.
#define ${name}_load ${original}_load
#define ${name}_load_packet ${original}_load_packet
#define ${name}_id ${original}_id
#define ${name}_prefetch ${original}_prefetch
