#pragma once

#include "api/stage.h"

/* Adds the stages that lead from a checked request's source to its result, and returns the last. */
stage *route_request(chain *owner, const srcnn_request *request);
