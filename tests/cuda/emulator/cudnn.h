#pragma once

// Stands in for cuDNN's header of this name, and is split as that is.

#include <cudnn_adv.h>
#include <cudnn_cnn.h>
