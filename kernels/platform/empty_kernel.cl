// Makes a program of the head of another, to find out whether that much compiles.
kernel void cltally_empty_kernel(void) {}
