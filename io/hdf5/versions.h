/* The root attributes that mark Spate's own graph and result files, and give their versions. */
#pragma once

#define GRAPH_VERSION_NAME "spate_format"
#define RESULT_VERSION_NAME "spate_result_format"

enum { GRAPH_VERSION = 3, RESULT_VERSION = 1 };
