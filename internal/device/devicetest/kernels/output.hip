// These are apart from the rest because a module that prints is slow to compile, and needs more of the machine.

extern "C" __global__ void say(int value) { printf("the kernel says %d\n", value); }

extern "C" __global__ void demand(int value) { assert(value > 0); }
