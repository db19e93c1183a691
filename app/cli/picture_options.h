#pragma once

#include "app/cli/command_line.h"
#include "widgets/picture_export.h"

namespace motelens {

/// `--preset` and `--dpi`.
void addPictureOptions(CommandLine& line);
PictureFormat pictureFormatOf(const CommandLine& line, PictureFormat otherwise);

} // namespace motelens
