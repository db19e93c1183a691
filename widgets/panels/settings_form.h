#pragma once

#include "widgets/panels/setting_rows.h"

#include <QSet>
#include <QWidget>

class QLabel;
class QPushButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace motelens {

/// Every setting of a scenario, in groups, with its unit and help.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    explicit SettingsForm(QWidget* parent = nullptr);

    void showScenario(const Scenario& scenario);
    /// Opens a group, such as "events.0", or goes to a setting, such as "radio.loss".
    QTreeWidgetItem* reveal(const std::string& id);

    const SettingRow* rowOf(const QModelIndex& index) const;
    /// Takes what was typed for a row, or shows why not.
    void take(const SettingRow& row, const QString& typed);
    /// Asks for a file, or for long text, in a dialog.
    void editElsewhere(const SettingRow& row);

signals:
    void changeRequested(const QString& name, const motelens::ScenarioChange& change);

private:
    void showHelp();
    void add(const QString& what);
    ScenarioChange currentRemoval() const;

    std::vector<SettingGroup> groups_;
    std::string path_;
    QSet<QString> open_{"topology", "radio"};
    QTreeWidget* tree_;
    QLabel* help_;
    QLabel* problem_;
    QPushButton* remove_;
};

} // namespace motelens
