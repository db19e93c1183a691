#pragma once

#include "app/window/document.h"
#include "app/window/engine.h"
#include "app/window/workspace.h"
#include "run/query_ideas.h"

namespace motelens {

/// Adds the menu of queries to start from, to the Edit menu and under the query.
void addQueryIdeas(const Workspace& workspace, Document& document, const Engine& engine);

/// Makes it the scenario's query. Does nothing if the network on show lacks the attribute.
void useQueryIdea(const Workspace& workspace, Document& document, QueryIdea idea, const std::string& attribute);

} // namespace motelens
