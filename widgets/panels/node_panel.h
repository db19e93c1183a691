#pragma once

#include "model/topology.h"
#include "widgets/panels/text_table.h"

class QLabel;
class QLineEdit;

namespace motelens {

/// The nodes with their positions and static attributes, for editing.
class NodePanel : public QWidget {
    Q_OBJECT

public:
    explicit NodePanel(QWidget* parent = nullptr);

    void showNodes(std::shared_ptr<const Nodes> nodes);

signals:
    void edited(const std::function<void(motelens::Nodes&)>& change);
    void nodePicked(motelens::NodeId node);

private:
    bool change(int row, int column, const QString& text);
    void addAttribute();
    bool complain(const std::string& problem);

    std::shared_ptr<const Nodes> nodes_;
    TextTable* table_;
    QLineEdit* newName_;
    QLabel* problem_;
};

} // namespace motelens
