/* YUV4MPEG2: a line of text, then frames of raw planes. Its reader begins just past the magic. */
#pragma once

#define Y4M_MAGIC "YUV4MPEG2 "

enum { Y4M_MAGIC_SIZE = sizeof Y4M_MAGIC - 1 };
