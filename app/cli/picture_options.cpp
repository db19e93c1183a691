#include "app/cli/picture_options.h"

#include "io/files.h"

#include <fmt/format.h>

namespace motelens {
namespace {

Names presetNames() {
    Names names;
    std::ranges::transform(picturePresets, std::back_inserter(names), &PicturePreset::name);
    return names;
}

} // namespace

void addPictureOptions(CommandLine& line) {
    line.addOption({"preset"}, qt("Size pictures and their text for " + listed(presetNames()) + '.'), "NAME");
    line.addOption({"dpi"}, "A PNG's dots an inch.", "N");
}

PictureFormat pictureFormatOf(const CommandLine& line, PictureFormat otherwise) {
    PictureFormat format = otherwise;
    if (line.has("preset")) {
        const std::string name = line.value("preset");
        const auto* preset = std::ranges::find(picturePresets, name, [](auto& each) { return std::string(each.name); });
        if (preset == picturePresets.end())
            line.fail(fmt::format("unknown preset {}{}", inQuotes(name), suggestion(name, presetNames())));
        format = preset->format;
    }
    format.dotsPerInch = static_cast<int>(
        line.integer("dpi", PictureFormat::leastDotsPerInch, PictureFormat::mostDotsPerInch, format.dotsPerInch));
    return format;
}

} // namespace motelens
