#include "io/files.h"
#include "io/import/imported.h"
#include "model/input_limits.h"

#include <QXmlStreamReader>

#include <fmt/format.h>

namespace motelens::importing {
namespace {

constexpr std::size_t deepestNesting = 100;
constexpr std::size_t mostElements = 5'000'000;

/// Without parsing, so that too many are refused at once. Tags in comments count too.
std::size_t countElements(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t place = 1; place < text.size(); ++place)
        count += text[place - 1] == '<' && text[place] != '/' ? 1 : 0;
    return count;
}

void collect(const XmlElement& element, std::string_view wanted, std::vector<const XmlElement*>& found) {
    for (const XmlElement& child : element.children) {
        if (child.name == wanted)
            found.push_back(&child);
        else
            collect(child, wanted, found);
    }
}

} // namespace

const XmlElement* XmlElement::child(std::string_view childName) const {
    const auto found = std::ranges::find(children, childName, &XmlElement::name);
    return found == children.end() ? nullptr : &*found;
}

std::string XmlElement::attribute(std::string_view key) const {
    const auto found = std::ranges::find_if(attributes, [&](const auto& each) { return each.first == key; });
    return found == attributes.end() ? "" : found->second;
}

std::vector<const XmlElement*> XmlElement::all(std::string_view wanted) const {
    std::vector<const XmlElement*> found;
    collect(*this, wanted, found);
    return found;
}

XmlElement readXml(const std::string& path) {
    const std::string text = readText(path, limits::importBytes);
    if (countElements(text) > mostElements)
        throw InputError({path}, fmt::format("there are over {} elements", mostElements));
    // XML allows nothing before its declaration, but editors leave blank lines there.
    const std::size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
    const auto linesBefore =
        static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, start), '\n'));
    QXmlStreamReader reader(qt(std::string_view(text).substr(start)));

    reader.setNamespaceProcessing(false);
    std::vector<XmlElement> open(1);
    while (!reader.atEnd()) {
        reader.readNext();
        const std::size_t line = linesBefore + static_cast<std::size_t>(reader.lineNumber());
        if (reader.isStartElement()) {
            if (open.size() > deepestNesting)
                throw InputError({path, line}, fmt::format("elements are nested over {} deep", deepestNesting));

            const QString name = reader.qualifiedName().toString();
            XmlElement& element =
                open.emplace_back(XmlElement{.name = name.mid(name.indexOf(':') + 1).toStdString(), .line = line});
            for (const QXmlStreamAttribute& attribute : reader.attributes())
                element.attributes.emplace_back(attribute.qualifiedName().toString().toStdString(),
                                                attribute.value().toString().toStdString());
        } else if (reader.isDTD() && !reader.entityDeclarations().isEmpty()) {
            throw InputError({path, line},
                             "the file declares entities, which can swell it without limit; write them out");
        } else if (reader.isCharacters()) {
            open.back().text += reader.text().trimmed().toString().toStdString();
        } else if (reader.isEndElement()) {
            open[open.size() - 2].children.push_back(std::move(open.back()));
            open.pop_back();
        }
    }
    if (reader.hasError())
        throw InputError({path, linesBefore + static_cast<std::size_t>(reader.lineNumber())},
                         "not valid XML: " + reader.errorString().toStdString());
    return std::move(open.front().children.front());
}

} // namespace motelens::importing
