#pragma once
// A compiler reads some of its constants by masked loads. Those with no lane on never fault their page in, and on x86
// each then takes a hundred nanoseconds. So every kernel starts with a plain read, which maps the pages around it too.
constant uchar among_constants = 0;

INLINE uchar touch_constants(void) { return *(volatile constant uchar*)&among_constants; }
