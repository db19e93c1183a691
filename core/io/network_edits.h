#pragma once

#include "model/scenario.h"
#include "model/topology.h"

/// The changes that the editor makes to a scenario. Each keeps the rest of the scenario true to the nodes that are
/// left.
namespace motelens::edits {

/// Makes the scenario list these nodes itself, in place of a kind or a file, and forgets any others.
void setNodes(Scenario& scenario, const Nodes& nodes);

/// After a form has given the network or the readings a new source, drops the settings of the old one.
void dropReplacedSources(const Scenario& before, Scenario& after);

/// Lists the usual attributes in a scenario that has them only by default, so that adding one does not replace them.
void spellOutAttributes(Scenario& scenario);

/// Returns its id: one more than the highest.
NodeId addNode(Nodes& nodes, Position at);
void moveNodes(Nodes& nodes, const NodeIds& ids, double dx, double dy);
/// The nodes with these ids, or with `keep` false all the others.
Nodes subset(const Nodes& nodes, const NodeIds& ids, bool keep);
/// Adds copies under new ids, which it returns.
NodeIds pasteNodes(Nodes& nodes, const Nodes& copied, double dx, double dy);
Position snapped(Position at, std::optional<Metres> step);

/// The sink cannot fail, so this also takes it out of any event that fails it.
void setSink(Scenario& scenario, NodeId id);
/// Takes the link away if it is there, and otherwise adds it.
void toggleLink(Scenario& scenario, NodeId a, NodeId b, bool linked);
void setMembership(Scenario& scenario, const std::string& table, const NodeIds& ids, bool member, const Nodes& nodes);
/// Fails or revives nodes from that epoch on. Doing the opposite at the same epoch takes the event back.
void setAlive(Scenario& scenario, Epoch epoch, const NodeIds& ids, bool alive);
void setLinkWorking(Scenario& scenario, Epoch epoch, NodeId a, NodeId b, bool working);

/// An event in a few words, such as "fail 12".
std::string eventLabel(const ScriptedEvent& event);

} // namespace motelens::edits
