#pragma once

#include "io/import/import.h"
#include "io/network_tables.h"

/// What the readers of other tools' files share.
namespace motelens::importing {

/// A network as a file gives it.
struct Network {
    std::string kind;
    /// If empty, the nodes are those that the links name.
    std::vector<NodeRow> nodes;
    std::vector<StaticAttribute> attributes;
    /// If not given, the radio's range decides.
    std::optional<LinkList> links;
    std::optional<Metres> range;
    /// Its sink, tables and attributes, where it has any.
    Scenario scenario;
    Names notes;
};

struct XmlElement {
    std::string name;
    std::vector<std::pair<std::string, std::string>> attributes;
    /// Its own text, trimmed.
    std::string text;
    std::vector<XmlElement> children;
    std::size_t line = 0;

    const XmlElement* child(std::string_view childName) const;
    std::string attribute(std::string_view key) const;
    /// Every element of that name below this one, short of those inside one another.
    std::vector<const XmlElement*> all(std::string_view wanted) const;
};

/// Names are taken without their namespaces. Nothing outside the file is read.
XmlElement readXml(const std::string& path);

/// Throws InputError at that line if the text is not a number.
double numberAt(std::string_view text, std::string_view what, const Place& place);
/// The same, for a chance from 0 to 1.
float chanceAt(std::string_view text, std::string_view what, const Place& place);

Network readCooja(const std::string& path, const XmlElement& root);
Network readSnee(const std::string& path, const XmlElement& root);
Network readGraphMl(const std::string& path, const XmlElement& root);
Network readTossim(const std::string& path, Decibels leastGain);
Network readK7(const std::string& path);
Network readIotLabSites(const std::string& path, const std::string& site);
/// A table of positions, links or gains. Nothing if it is none of them.
std::optional<Network> readPlainTable(const std::string& path, const ImportOptions& options);

} // namespace motelens::importing
