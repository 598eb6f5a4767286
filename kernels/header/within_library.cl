#pragma once
// Lets the library's own kernels use the pieces of the header, with a group size that is a constant.
#define CLTALLY_NVIDIA_ NVIDIA
#define CLTALLY_RAKES_ (GROUP < 16 ? GROUP : 16)
#define CLTALLY_INLINE_ INLINE
#define CLTALLY_BARRIER_() local_barrier()
// A scan has one turn, and the kernels put their own barrier after it.
#define CLTALLY_END_TURN_()
