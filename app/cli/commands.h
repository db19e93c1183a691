#pragma once

#include <QStringList>

/// The subcommands. Each takes its own name and then its arguments, and throws to fail.
namespace motelens::commands {

void run(const QStringList& arguments);
void explain(const QStringList& arguments);
void routes(const QStringList& arguments);
void render(const QStringList& arguments);
void chart(const QStringList& arguments);
void import(const QStringList& arguments);
void exportNetwork(const QStringList& arguments);
void sink(const QStringList& arguments);
void emulate(const QStringList& arguments);
void sweep(const QStringList& arguments);
void merge(const QStringList& arguments);
void examples(const QStringList& arguments);
void reference(const QStringList& arguments);

} // namespace motelens::commands
